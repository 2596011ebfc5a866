import { expect } from '@playwright/test'
import { startDriver } from './webdriver.ts'

export type WebKit = Awaited<ReturnType<typeof startWebKit>>

const patience = { intervals: [50], timeout: 30_000 }
const elementKey = 'element-6066-11e4-a52e-4f735466cecf'

/** The last element that is drawn, matches a selector, and has a label or text that matches a pattern. */
function lastMatch(selector: string, pattern: string) {
  const named = (element: HTMLElement) =>
    [element.ariaLabel ?? '', element.innerText].some((text) => new RegExp(pattern).test(text.trim()))
  const drawn = (element: HTMLElement) => element.getClientRects().length > 0 || element.matches('[type=file]')
  const roots = [document, ...[...document.querySelectorAll('*')].flatMap(({ shadowRoot }) => shadowRoot ?? [])]
  const matches = roots.flatMap((root) => [...root.querySelectorAll<HTMLElement>(selector)])
  return matches.findLast((element) => drawn(element) && named(element))
}

/** The driver scrolls only the window, and clicks where an element was a moment ago. */
async function isStill(element: HTMLElement) {
  element.scrollIntoView({ block: 'nearest' })
  const place = () => JSON.stringify(element.getBoundingClientRect())
  const before = place()
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame)
  return place() === before
}

/** The driver reports no errors of a page, so the page keeps them, from the moment that it has loaded. */
function keepFaults() {
  const keep = (fault: unknown) => sessionStorage.setItem(`test:fault:${fault}`, '')
  // WebKit also sends this notice when a size is already out of date as an observer is called. Nothing was thrown.
  addEventListener('error', ({ message }) => message.startsWith('ResizeObserver loop') || keep(message))
  addEventListener('unhandledrejection', ({ reason }) => keep(reason))
  addEventListener('securitypolicyviolation', ({ violatedDirective }) => keep(violatedDirective))
}

/** Real WebKit at a phone's size. Playwright drives only its own build of WebKit, so this speaks WebDriver. */
export async function startWebKit() {
  const { command, stop } = await startDriver()

  /** Runs a function in the page. It takes and gives JSON, and sees none of the spec's variables. */
  const evaluate = <Args extends unknown[], T>(run: (...args: Args) => T, ...args: Args) =>
    command<Awaited<T>>('POST', '/execute/sync', { script: `return (${run})(...arguments)`, args })

  /** Names an element by a CSS selector, and by the whole of its label or text, or a pattern in it. */
  function find(selector: string, name: string | RegExp = /^/) {
    const pattern = typeof name === 'string' ? `^${name.replace(/\W/g, '\\$&')}$` : name.source
    const now = () => evaluate(lastMatch, selector, pattern)
    /** Tries until the element is there and takes the action. */
    async function act<T>(action: (element: HTMLElement, path: string) => Promise<T>) {
      let result!: T
      await expect(async () => {
        const element = await now()
        if (!element) throw new Error(`WebKit shows no ${selector} named ${name}`)
        result = await action(element, `/element/${Reflect.get(element, elementKey)}`)
      }).toPass(patience)
      return result
    }
    const read = <T>(run: (element: HTMLElement) => T) => act((element) => evaluate(run, element))
    return {
      /** Runs a function on the element, in the page. */
      evaluate: read,
      text: () => read((element) => element.innerText),
      shown: () => act(async () => {}),
      gone: () => expect.poll(now, patience).toBeFalsy(),
      click: () =>
        act(async (element, path) => {
          const held = await evaluate((element) => !!element.closest(':disabled, [aria-disabled=true]'), element)
          if (held) throw new Error(`${selector} named ${name} is disabled`)
          if (!(await evaluate(isStill, element))) throw new Error(`${selector} named ${name} is still moving`)
          await command('POST', `${path}/click`)
        }),
      /** Presses keys, after what the field holds. A file input takes a path. */
      type: (text: string) => act((_, path) => command('POST', `${path}/value`, { text })),
    }
  }

  async function load(path: string, body?: object) {
    await command('POST', path, body)
    await evaluate(keepFaults)
  }

  await command('POST', '/window/rect', { width: 390, height: 882 })
  return {
    evaluate,
    find,
    button: (name: string | RegExp) => find('button', name),
    link: (name: string | RegExp) => find('a', name),
    goto: (url: string) => load('/url', { url }),
    reload: () => load('/refresh'),
    back: () => command('POST', '/back'),
    /** What the app has thrown, and what its content security policy has refused. */
    faults: () => evaluate(() => Object.keys(sessionStorage).filter((key) => key.startsWith('test:fault:'))),
    stop,
  }
}
