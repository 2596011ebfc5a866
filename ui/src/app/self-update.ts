import { machines } from '$lib/machine/machines.svelte'
import { mayReload } from '$lib/updates'
import { onLAN } from '../lan/here'
import { here } from './here.svelte'

// The worker's copy for offline use must not compete with the first screen.
const installDelay = 1500
const quietTime = 3000
// Someone who is not touching a chat may well be reading it.
const readingTime = 120_000

type WhenQuiet = (run: () => void) => void

/** Installs the service worker, and moves to a new version of the app at a moment when that costs nothing. */
export function keepCurrent() {
  let touched = Date.now()
  for (const type of ['pointerdown', 'keydown', 'wheel']) {
    addEventListener(type, () => (touched = Date.now()), { capture: true, passive: true })
  }
  const whenQuiet: WhenQuiet = (run) => {
    const away = document.hidden || Date.now() - touched > (here.id ? readingTime : quietTime)
    if (away && mayReload() && !machines.all.some((machine) => machine.outbox.fragile)) run()
    else setTimeout(whenQuiet, 500, run)
  }

  // There is no worker on a tailnet without HTTPS, or on the LAN.
  if ('serviceWorker' in navigator && !onLAN) followWorker(navigator.serviceWorker, whenQuiet)
  else followVersion(whenQuiet)
}

function followWorker(workers: ServiceWorkerContainer, whenQuiet: WhenQuiet) {
  // Another tab may let the new worker in, so each tab picks its own moment to reload.
  let controlled = !!workers.controller
  workers.addEventListener('controllerchange', () => {
    if (controlled) whenQuiet(() => location.reload())
    else reportLoaded(workers)
    controlled = true
  })

  setTimeout(async () => {
    const registration = await workers.register('/sw.js').catch(() => workers.getRegistration())
    if (!registration) return
    const offer = () => registration.waiting && whenQuiet(() => registration.waiting?.postMessage('take-over'))
    const watch = () => registration.installing?.addEventListener('statechange', offer)
    const check = () => void registration.update().catch(() => {})
    registration.addEventListener('updatefound', watch)
    watch()
    offer()
    // A new version arrives with a restart of the server, and so with a new connection.
    machines.self.onChanged('app', check)
    if (controlled) check()
  }, installDelay)
}

function reportLoaded(workers: ServiceWorkerContainer) {
  new PerformanceObserver((list) => {
    const paths = list.getEntries().map(({ name }) => name.replace(location.origin, ''))
    const loaded = paths.filter((path) => path.startsWith('/assets/'))
    if (loaded.length) workers.controller?.postMessage({ loaded })
  }).observe({ type: 'resource', buffered: true })
}

function followVersion(whenQuiet: WhenQuiet) {
  const { self } = machines
  let first = self.version
  self.onChanged('app', () => {
    first ||= self.version
    if (self.version !== first) whenQuiet(() => self.online && location.reload())
  })
}
