// Prints the app's figures as Go benchmark lines. Each is a median. PERCH_TEST_QUICK=1 only checks that this runs.
import type { Page } from '@playwright/test'
import { execSync } from 'node:child_process'
import { expect, fakeClaude, keptOffline, ok, slowLink, test } from '../harness/index.ts'

const quick = !!process.env.PERCH_TEST_QUICK
const rounds = quick ? 1 : 5

function report(name: string, figures: Record<string, number[]>) {
  const medians = Object.entries(figures).map(([unit, values]) => {
    return `${values.toSorted((a, b) => a - b)[values.length >> 1]!.toFixed(1)} ${unit}`
  })
  console.log(`Benchmark${name} ${Object.values(figures)[0]!.length} ${medians.join(' ')}`)
}

declare global {
  interface Window {
    /** When the awaited thing had been drawn, by the page's clock. */
    drawn: Promise<number>
    tapped: number
    longestFrame: number
  }
}

function awaitDrawing([selector, text]: string[]) {
  window.drawn = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (![...document.querySelectorAll(selector!)].some((element) => element.textContent?.includes(text!))) return
      observer.disconnect()
      // A task that a frame posts runs once that frame is painted.
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    })
    observer.observe(document, { subtree: true, childList: true, characterData: true })
  })
  addEventListener('click', (event) => (window.tapped = event.timeStamp), { capture: true })
}

const drawn = (page: Page) => page.evaluate(() => window.drawn)

test('start on the tailnet at 4x CPU slowdown, 1.6 Mbit/s and 150 ms', async ({ tailnet }) => {
  const perch = await tailnet.serve('studio', { env: fakeClaude() })
  const asking = await perch.session({ prompt: 'ask make deploy' })
  await perch.until(asking.id, ({ asks }) => asks?.length)

  let made = 0
  for (const sessions of quick ? [20] : [20, 200]) {
    for (; made < sessions; made++)
      await perch.session({ dir: perch.project(`project-${made % 4}`), title: `Session ${made}` })
    const figures = { cold: [] as number[], warm: [] as number[], first: [] as number[], all: [] as number[] }
    // The first round only lets the two nodes find each other.
    for (let round = -1; round < rounds; round++) {
      const link = await slowLink(tailnet.proxy, 150, 1_600_000)
      const context = (await tailnet.phone({ proxy: { server: link.url } })).context()
      await context.addInitScript(awaitDrawing, ['[data-ask]', 'make deploy'])
      const launch = async () => {
        const page = await context.newPage()
        await (await context.newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: 4 })
        await page.goto(tailnet.url('studio'), { waitUntil: 'commit' })
        return { page, ms: await drawn(page), bytes: link.received() }
      }

      const cold = await launch()
      if (round >= 0) {
        await keptOffline(cold.page)
        figures.cold.push(cold.ms)
        figures.first.push(cold.bytes / 1000)
        figures.all.push(link.received() / 1000)
        await cold.page.close()
        link.hangUp()
        figures.warm.push((await launch()).ms)
      }
      await context.close()
      link.stop()
    }
    report(`FirstLoad/${sessions}`, { 'until-usable-KB': figures.first, 'with-offline-copy-KB': figures.all })
    report(`AppStart/${sessions}`, { 'cold-ms': figures.cold, 'warm-ms': figures.warm })
  }

  const { path } = await perch.session({ prompt: 'say ```js\nconst answer = 42\n```' })
  const link = await slowLink(tailnet.proxy, 150, 1_600_000)
  const page = await tailnet.phone({ proxy: { server: link.url } })
  await page.goto(tailnet.url('studio') + path, { waitUntil: 'commit' })
  await page.locator('[data-scope=keyword]').waitFor()
  await keptOffline(page)
  report('FirstLoadOfChatWithCode', { 'with-offline-copy-KB': [link.received() / 1000] })

  // A tap on a notification finds the app on the device, and no connection open.
  const context = page.context()
  await context.addInitScript(awaitDrawing, ['[aria-label=Conversation]', 'answer'])
  await page.close()
  const taps: number[] = []
  for (let round = 0; round < rounds; round++) {
    link.hangUp()
    const opened = await context.newPage()
    await (await context.newCDPSession(opened)).send('Emulation.setCPUThrottlingRate', { rate: 4 })
    await opened.goto(tailnet.url('studio') + path, { waitUntil: 'commit' })
    taps.push(await drawn(opened))
    await opened.close()
  }
  report('LinkToChat', { 'warm-ms': taps })
  link.stop()
})

test('opening a short and a long session from Home', async ({ browser, startPerch }) => {
  // A server of its own, since indexing a million events would slow the later figures.
  const fake = await startPerch({ env: fakeClaude() })
  const figures: Record<string, number[]> = {}
  for (const events of quick ? [1000] : [1000, 100_000, 1_000_000]) {
    const { id } = await fake.session({ title: `Of ${events} events` })
    for (let seq = 0; seq < events;) {
      const { session } = await fake.prompt(id, `turns ${Math.min(2000, Math.ceil((events - seq) / 9))}; say The end.`)
      let last = session.seq
      // Between two of its turns the session is idle too, so the end is the last message.
      await expect(async () => {
        const page = await ok(fake.api.GET('/api/v1/sessions/{id}/events', { params: { path: { id } } }))
        const end = page.events.findLast((event) => event.kind === 'message')
        expect(JSON.stringify(end?.data)).toContain('The end.')
        expect((last = end!.seq)).toBeGreaterThan(session.seq)
      }).toPass({ timeout: 300_000 })
      seq = last
    }

    const times: number[] = (figures[`${events}-events-ms`] = [])
    for (let round = 0; round < rounds; round++) {
      // A new profile has no copy of the transcript.
      const page = await browser.newPage()
      await fake.open(page)
      await page.waitForLoadState('networkidle')
      // From its second visit on, the app has the chat's code before it is needed.
      await Promise.all([page.waitForResponse(/\/assets\/Chat-.*\.js/), page.reload()])
      await page.waitForLoadState('networkidle')
      await page.evaluate(awaitDrawing, ['[aria-label=Conversation]', 'The end.'])
      await page.getByRole('link', { name: `Of ${events} events` }).tap()
      times.push(await page.evaluate(async () => (await window.drawn) - window.tapped))
      await page.close()
    }
  }
  report('AppOpen', figures)
})

test('an ask, from the moment that the server has it until Home has drawn it', async ({ page, fake }) => {
  for (let i = 0; i < 20; i++) await fake.session({ dir: fake.project(`project-${i % 4}`), title: `Session ${i}` })
  const { id } = await fake.session()
  const params = { path: { id } }
  await fake.open(page)
  const times: number[] = []
  for (let round = 0; round < rounds * 4; round++) {
    const gate = `ask-${round}`
    await fake.prompt(id, `wait ${gate}; ask make ${gate}`)
    await expect(page.getByRole('region', { name: 'Working' })).toContainText('Thinking')
    await page.evaluate(awaitDrawing, ['[data-ask]', `make ${gate}`])
    fake.project('.', { [`gate-${gate}`]: '' })
    const at = await page.evaluate(async () => {
      const time = await window.drawn
      return Date.now() - (performance.now() - time)
    })
    const { events } = await ok(fake.api.GET('/api/v1/sessions/{id}/events', { params }))
    times.push(at - Date.parse(events.findLast(({ kind }) => kind === 'ask_opened')!.at))
    await ok(fake.api.POST('/api/v1/sessions/{id}/stop', { params }))
    await fake.until(id, ({ status }) => status === 'idle')
  }
  report('AskOnHome', { ms: times })
})

for (const [name, files, edits] of [
  ['15-files', 15, 5],
  ['1500-files', 1500, 5],
  ['50000-lines', 50, 500],
  ['150-files', 150, 5],
  ['15000-files', 15_000, 5],
  ['500000-lines', 500, 500],
].slice(0, quick ? 1 : undefined) as [string, number, number][]) {
  test(`opening Changes with ${name}`, async ({ browser, fake }) => {
    const write = (word: string) => {
      const line = (n: number) => `export const value${n} = compute(${n}, '${n % 4 ? 'steady' : word}')\n`
      const text = Array.from({ length: edits * 4 }, (_, n) => line(n)).join('')
      return fake.project(name, Object.fromEntries(Array.from({ length: files }, (_, n) => [`src/${n}.ts`, n + text])))
    }
    const dir = write('before')
    execSync('git init -q; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First', { cwd: dir })
    write('after')
    const { path } = await fake.session({ dir })

    const figures = { ms: [] as number[], 'freeze-ms': [] as number[] }
    for (let round = 0; round < rounds; round++) {
      const page = await browser.newPage()
      await fake.open(page, path)
      await page.waitForLoadState('networkidle')
      await page.evaluate(awaitDrawing, ['[data-line]', 'after'])
      await page.evaluate(() => {
        let last = performance.now()
        window.longestFrame = 0
        requestAnimationFrame(function frame() {
          window.longestFrame = Math.max(window.longestFrame, performance.now() - last)
          last = performance.now()
          requestAnimationFrame(frame)
        })
      })
      await page.getByRole('button', { name: 'Changes', exact: true }).tap()
      figures.ms.push(await page.evaluate(async () => (await window.drawn) - window.tapped))
      const freeze = await page.locator('[data-scroller]').evaluate(async (scroller) => {
        for (let frame = 1; frame <= 200; frame++) {
          scroller.scrollTop += frame % 50 ? 100 : scroller.scrollHeight / 5
          await new Promise(requestAnimationFrame)
        }
        return window.longestFrame
      })
      figures['freeze-ms'].push(freeze)
      await page.close()
    }
    report(`AppChanges/${name}`, figures)
  })
}
