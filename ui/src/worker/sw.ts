// Keeps one version of the app for opening offline: its main screens, and any other part once it is used.
declare const self: ServiceWorkerGlobalScope & { __WB_MANIFEST: { url: string; revision: string | null }[] }

// A feature adds its handlers in a worker.ts of its own.
import.meta.glob('../*/worker.ts', { eager: true })

const shell = self.__WB_MANIFEST
const mainScreens = shell.map(({ url }) => `/${url}`)
const prefix = 'app-'
// The page names the first asset, and each asset those that it loads, so the page's hash is that of the whole app.
const cacheName = prefix + shell.find(({ url }) => url === 'index.html')!.revision

const find = (path: string) => caches.match(path, { cacheName, ignoreVary: true }).catch(() => undefined)

/** Gives a file from the copy, or else fetches it and adds it. */
async function keep(path: string, event: ExtendableEvent) {
  const kept = await find(path)
  if (kept) return kept
  const response = await fetch(path)
  if (response.ok) {
    const copy = response.clone()
    event.waitUntil(caches.open(cacheName).then((cache) => cache.put(path, copy)))
  }
  return response
}

/** Adds those of the files that the copy lacks: all of them, or none. */
async function keepAll(paths: string[]) {
  const kept = await Promise.all(paths.map(find))
  const cache = await caches.open(cacheName)
  await cache.addAll(paths.filter((_, at) => !kept[at]))
}

/** A first visit pays for Home alone. An update brings the chat and the launcher too, which worked offline before it. */
function install() {
  return keepAll(self.registration.active ? mainScreens : mainScreens.filter((url) => /\/(index|icon)[.-]/.test(url)))
}

async function activate() {
  for (const name of await caches.keys()) if (name.startsWith(prefix) && name !== cacheName) await caches.delete(name)
  await self.clients.claim()
}

self.addEventListener('install', (event) => event.waitUntil(install()))
self.addEventListener('activate', (event) => event.waitUntil(activate()))

self.addEventListener('fetch', (event) => {
  const { request } = event
  const { origin, pathname } = new URL(request.url)
  if (request.method !== 'GET' || origin !== self.location.origin) return
  if (request.mode === 'navigate' && /^\/(app\/|$)/.test(pathname)) {
    event.respondWith(find('/index.html').then((page) => page ?? fetch(request)))
  } else if (/^\/(assets|icons)\//.test(pathname)) {
    event.respondWith(keep(pathname, event))
  }
})

self.addEventListener('message', (event) => {
  // A new version waits until a page says that nothing would be lost.
  if (event.data === 'take-over') void self.skipWaiting()
  if (event.data === 'keep-main-screens') event.waitUntil(keepAll(mainScreens))
  // What a page loaded before it had a worker is in the browser's own cache, so keeping it costs no transfer.
  const loaded: string[] = event.data?.loaded ?? []
  event.waitUntil(Promise.allSettled(loaded.map((path) => keep(path, event))))
})

export {}
