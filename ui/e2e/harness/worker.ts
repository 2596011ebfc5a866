import { expect, type Page } from '@playwright/test'

/** Waits until the service worker controls the page, and has a copy of every part of the app that it has loaded. */
export async function keptOffline(page: Page) {
  await page.waitForFunction(() => navigator.serviceWorker.controller, null, { timeout: 120_000 })
  const missing = async () => {
    const assets = performance.getEntriesByType('resource').filter(({ name }) => name.includes('/assets/'))
    const copies = await Promise.all(assets.map(({ name }) => caches.match(name, { ignoreVary: true })))
    return assets.filter((_, at) => !copies[at]).map(({ name }) => name)
  }
  await expect.poll(() => page.evaluate(missing)).toEqual([])
}

/** Waits until the service worker has a copy of the chat, its details and the launcher. */
export async function keptMainScreens(page: Page) {
  const kept = async () => {
    const copies = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()))
    return copies.flat().flatMap(({ url }) => /\/assets\/(\w+)-.*\.js$/.exec(url)?.[1] ?? [])
  }
  await expect.poll(() => page.evaluate(kept)).toEqual(expect.arrayContaining(['Chat', 'Details', 'NewSession']))
}
