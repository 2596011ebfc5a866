import { expect, type Page, type Request } from '@playwright/test'
import { match } from '../../src/lib/paths.ts'
import type { Screen } from './screens.ts'

interface Control {
  name: string
  /** Where a link leads in the app. */
  path?: string
  /** It opens a menu, or is in one. */
  menu: boolean
}

/** A screen, with the sheet or menu that is open on it, and the taps that lead there from Home. */
interface Place {
  key: string
  screen?: Screen
  trail: Control[]
}

/** Runs in the page. It lists what can be tapped, and marks each so that it can be found again. */
function survey() {
  const dialog = [...document.querySelectorAll('dialog[open]')].at(-1)
  const nameOf = (element: Element) => (element.ariaLabel ?? element.textContent).trim().replace(/\s+/g, ' ')
  const controls = new Map<string, Control>()
  document.querySelectorAll('[data-crawl]').forEach((element) => element.removeAttribute('data-crawl'))
  for (const element of (dialog ?? document).querySelectorAll('a[href], button:enabled, summary')) {
    const link = element instanceof HTMLAnchorElement ? element : undefined
    if (link && (link.origin !== location.origin || !link.pathname.startsWith('/app/') || link.target)) continue
    const name = link?.pathname ?? nameOf(element)
    if (controls.has(name) || !element.checkVisibility({ visibilityProperty: true })) continue
    element.setAttribute('data-crawl', name)
    controls.set(name, { name, path: link?.pathname, menu: element.matches('[aria-haspopup], [role=menuitem]') })
  }
  const over = dialog ? nameOf(dialog.querySelector('h1, h2, [aria-label]') ?? dialog) : ''
  const view = new URLSearchParams(location.search).get('view') ?? ''
  return { path: location.pathname, over: view + over, controls: [...controls.values()] }
}

/** Runs in the page, and ends when two frames have changed nothing. */
async function drawn() {
  for (let before = -1; before !== (before = document.querySelectorAll('*').length);) {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame)
  }
}

/**
 * Taps through the app from Home until it has been on every screen, or has nothing left to try. Only reads reach the
 * server, so no button does harm. It gives the screens that it missed, and the links that lead to none.
 */
export async function crawl(page: Page, screens: Screen[]) {
  const home = new URL('/', page.url()).href
  const missed = new Set(screens)
  const deadLinks = new Set<string>()
  const screenAt = (path: string) => screens.find(({ pattern }) => match(pattern, path))
  const tried = new Set<string>()
  const untried: { from: Place; control: Control }[] = []

  const loading = new Set<Request>()
  page.on('request', (request) => loading.add(request))
  page.on('requestfinished', (request) => loading.delete(request))
  page.on('requestfailed', (request) => loading.delete(request))
  await page.route('**/api/**', (route) => (route.request().method() === 'GET' ? route.continue() : route.abort()))
  await page.emulateMedia({ reducedMotion: 'reduce' })
  await page.reload()

  async function look() {
    do {
      await expect.poll(() => [...loading].map((request) => request.url()), { intervals: [10] }).toEqual([])
      await page.evaluate(drawn)
    } while (loading.size > 0)
    const { path, over, controls } = await page.evaluate(survey)
    const screen = screenAt(path)
    return { key: `${screen?.pattern ?? path} ${over}`, screen, controls }
  }

  /** Notes what the place offers. A place may offer more at a second look. */
  async function arrive(trail: Control[]) {
    const { key, screen, controls } = await look()
    if (screen && missed.delete(screen)) await expect(page.getByRole('main').locator('h1, input').first()).toBeVisible()
    await expect(page.getByRole('heading', { name: 'Not found' }), `after ${names(trail)}`).toBeHidden()
    for (const control of controls) {
      if (control.path && !screenAt(control.path)) deadLinks.add(`${control.path} on ${key}`)
      if (!tried.has(key + control.name)) untried.push({ from: { key, screen, trail }, control })
      tried.add(key + control.name)
    }
    return key
  }

  /** A control may have gone, or be covered. Then it is no way in. */
  async function tap({ name }: Control) {
    const control = page.locator(`[data-crawl=${JSON.stringify(name)}]`)
    return (
      (await control.count()) > 0 &&
      (await control.tap({ timeout: 5000 }).then(
        () => true,
        () => false,
      ))
    )
  }

  async function returnTo({ key, trail }: Place) {
    if (await page.evaluate(() => history.state?.depth > 0)) {
      await page.goBack()
      if ((await look()).key === key) return
    }
    await page.evaluate(() => history.state?.depth && history.go(-history.state.depth))
    if ((await look()).key !== '/ ') await page.goto(home)
    await page.getByRole('link', { name: 'New session' }).first().waitFor()
    for (const [at, control] of trail.entries()) {
      await arrive(trail.slice(0, at))
      await tap(control)
    }
    await arrive(trail)
  }

  /** Lower is sooner: links to new screens, Home's menus, buttons near a missed screen, and then all the rest. */
  function rank({ from, control }: (typeof untried)[number]) {
    if (control.path) return missed.has(screenAt(control.path)!) ? 0 : Infinity
    if (/^(Back|Close|Cancel)$/.test(control.name)) return Infinity
    if (!from.screen) return control.menu ? 1 : 400
    const { feature, pattern } = from.screen
    const near = [...missed].some((other) => other.feature === feature || other.pattern.startsWith(pattern + '/'))
    return (near ? 100 : 400) + (control.menu ? 0 : 10) + from.trail.length * 20
  }

  await page.getByRole('link', { name: 'New session' }).first().waitFor()
  let here = await arrive([])
  while (missed.size > 0) {
    const next = untried.filter((step) => rank(step) < Infinity).sort((a, b) => rank(a) - rank(b))[0]
    if (!next) break
    untried.splice(untried.indexOf(next), 1)
    if (here !== next.from.key) await returnTo(next.from)
    await tap(next.control)
    here = await arrive([...next.from.trail, next.control])
  }
  return { missed: [...missed].map(({ pattern }) => pattern), deadLinks: [...deadLinks] }
}

const names = (trail: Control[]) => trail.map(({ name }) => name).join(' > ')
