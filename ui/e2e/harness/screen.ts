import { expect, type Page } from '@playwright/test'
import type Axe from 'axe-core'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

declare const axe: typeof Axe

const axeSource = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8')
const allRules = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa']
const colourRules = ['color-contrast', 'link-in-text-block']

/**
 * Holds the screen to the app's standards: axe is clean in both themes, controls are 44 px on a touch screen, and
 * nothing scrolls sideways at 320 px. With PERCH_TEST_SHOTS set, it also saves pictures into that folder.
 */
export async function checkScreen(page: Page, name: string) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(`${axeSource};0`)
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    const shots = process.env.PERCH_TEST_SHOTS
    if (shots) await page.screenshot({ path: join(shots, `${name}-${colorScheme}.png`) })
    // A theme changes colours and nothing else, so the other rules need only one of them.
    const found = await page.evaluate(violations, colorScheme === 'dark' ? colourRules : allRules)
    expect.soft(found, `axe on ${name}, ${colorScheme}`).toEqual([])
  }
  expect.soft(await page.evaluate(smallControls), `small controls on ${name}`).toEqual([])

  const size = page.viewportSize()!
  await page.setViewportSize({ width: 320, height: size.height })
  await expect.soft.poll(() => page.evaluate(sideways), { message: `${name} at 320 px`, timeout: 5000 }).toEqual([])
  await page.setViewportSize(size)
  await page.emulateMedia({ reducedMotion: null })
}

async function violations(runOnly: string[]) {
  const results = await axe.run({ runOnly, resultTypes: ['violations'], preload: false, iframes: false })
  return results.violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  )
}

// Links in running text are exempt, as in WCAG, and a control inside a label is as large as its label.
function smallControls() {
  if (!matchMedia('(pointer: coarse)').matches) return []
  return [...document.querySelectorAll('button, a[href], input, select, textarea, summary')]
    .filter((control) => control.checkVisibility() && getComputedStyle(control).display !== 'inline')
    .filter((control) => {
      const { width, height } = (control.closest('label') ?? control).getBoundingClientRect()
      return Math.min(width, height) > 1 && Math.min(width, height) < 43.5
    })
    .map((control) => control.outerHTML.slice(0, 160))
}

// A box that only scrolls sideways, such as code or a table, may. The page and its panes may not.
function sideways() {
  const panes = [...document.querySelectorAll('html, body, main, dialog, main *, dialog *, [popover]')].filter(
    (box) => {
      const scrolls = ['auto', 'scroll'].includes(getComputedStyle(box).overflowY) && box.clientWidth >= 318
      return scrolls || box.matches('html, body, main, dialog')
    },
  )
  return panes.filter((pane) => pane.scrollWidth > pane.clientWidth + 1).map((pane) => pane.outerHTML.slice(0, 160))
}
