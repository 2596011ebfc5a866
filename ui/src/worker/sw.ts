import { cleanupOutdatedCaches, createHandlerBoundToURL, precacheAndRoute } from 'workbox-precaching'
import { NavigationRoute, registerRoute } from 'workbox-routing'

declare const self: ServiceWorkerGlobalScope

// A feature adds its handlers in a worker.ts of its own.
import.meta.glob('../*/worker.ts', { eager: true })

precacheAndRoute(self.__WB_MANIFEST)
cleanupOutdatedCaches()
registerRoute(new NavigationRoute(createHandlerBoundToURL('/index.html'), { allowlist: [/^\/(app\/|\?|$)/] }))

self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()))

// A new version waits until a page says that nothing would be lost.
self.addEventListener('message', (event) => {
  if (event.data === 'take-over') void self.skipWaiting()
})
