import { test as base, expect, type BrowserContext, type TestInfo } from '@playwright/test'
import { startForges, type Forges } from './forge.ts'
import { startModel, type Model } from './model.ts'
import { fakeClaude, Perch, type PerchOptions } from './perch.ts'
import { startTailnet, type Tailnet } from './tailnet.ts'
import { startWebKit, type WebKit } from './webkit.ts'
import { startWire, type Wire } from './wire.ts'

export { laptop, phone } from './browser.ts'
export { script } from './model.ts'
export { fakeClaude, ok, type Perch } from './perch.ts'
export { checkScreen } from './screen.ts'
export { slowLink } from './slow-link.ts'
export type { WebKit } from './webkit.ts'
export { keptMainScreens, keptOffline } from './worker.ts'
export { expect }

interface Fixtures {
  /** A server for this test alone, with the real Claude Code on the scripted model. */
  perch: Perch
  /** The same with the stand-in agent, which is much cheaper. */
  fake: Perch
  /** Starts a server with other options. */
  startPerch: (options?: PerchOptions) => Promise<Perch>
  /** Puts a network that can break in front of a server. */
  wireTo: (perch: Perch) => Promise<Wire>
  tailnet: Tailnet
  forges: Forges
  /** Real WebKit with a fresh profile, in place of `page`. */
  webkit: WebKit
}

interface Shared {
  model: Model
}

async function report(perch: Perch, info: TestInfo) {
  if (info.status !== info.expectedStatus) await info.attach('perch serve', { body: perch.output.slice(-4000) })
}

/** Collects what no page may ever do: throw, or break its content security policy. */
function faultsOf(context: BrowserContext) {
  const faults: string[] = []
  context.on('weberror', (error) => faults.push(String(error.error().stack)))
  context.on('console', (message) => {
    if (message.text().includes('Content Security Policy')) faults.push(message.text())
  })
  return faults
}

// Building a command for the first time may take minutes.
const shared = { scope: 'worker', timeout: 600_000 } as const

/* eslint-disable no-empty-pattern -- Playwright reads a fixture's needs from this pattern */
export const test = base.extend<Fixtures, Shared>({
  model: [
    async ({}, use) => {
      const model = await startModel()
      await use(model)
      await model.stop()
    },
    shared,
  ],

  perch: async ({ startPerch, model }, use) => use(await startPerch({ env: model.env })),
  fake: async ({ startPerch }, use) => use(await startPerch({ env: fakeClaude() })),
  startPerch: async ({}, use, info) => {
    const started: Perch[] = []
    await use((options) => {
      started.push(new Perch(options))
      return started.at(-1)!.start()
    })
    for (const perch of started) await report(perch, info)
    await Promise.all(started.map((perch) => perch.dispose()))
  },
  wireTo: async ({}, use) => {
    const wires: Wire[] = []
    await use(async (perch) => {
      wires.push(await startWire(perch.url))
      return wires.at(-1)!
    })
    for (const wire of wires) wire.stop()
  },
  tailnet: [
    async ({ startPerch }, use) => {
      const tailnet = await startTailnet(startPerch)
      const faults: string[][] = []
      await use({
        ...tailnet,
        async phone(options) {
          const page = await tailnet.phone(options)
          faults.push(faultsOf(page.context()))
          return page
        },
      })
      await tailnet.stop()
      expect(faults.flat()).toEqual([])
    },
    { timeout: shared.timeout },
  ],
  forges: async ({}, use) => {
    const forges = await startForges()
    await use(forges)
    await forges.stop()
  },
  webkit: async ({}, use, info) => {
    info.skip(process.platform !== 'linux', 'WebKitGTK and its driver run on Linux only.')
    const webkit = await startWebKit()
    try {
      await use(webkit)
      if (info.status !== info.expectedStatus) await info.attach('the page', { body: await webkit.find('body').text() })
      expect(await webkit.faults()).toEqual([])
    } finally {
      await webkit.stop()
    }
  },
  context: async ({ context }, use) => {
    const faults = faultsOf(context)
    await use(context)
    expect(faults).toEqual([])
  },
})
