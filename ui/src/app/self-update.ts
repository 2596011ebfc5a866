import { machines } from '$lib/machine/machines.svelte'
import { mayReload } from '$lib/updates'

// The worker copies the whole app for offline use, which must not compete with the first screen.
const installDelay = 1500
const quietTime = 3000

/** Installs the service worker, and moves to a new version of the app at a moment when that costs nothing. */
export function keepCurrent() {
  // There is none on a tailnet without HTTPS.
  const workers = navigator.serviceWorker as ServiceWorkerContainer | undefined
  if (!workers) return

  let touched = 0
  for (const type of ['pointerdown', 'keydown', 'wheel']) {
    addEventListener(type, () => (touched = Date.now()), { capture: true, passive: true })
  }
  const whenQuiet = (run: () => void) => {
    const fragile = machines.all.some((machine) => machine.outbox.fragile)
    if (Date.now() - touched > quietTime && !fragile && mayReload()) run()
    else setTimeout(whenQuiet, 500, run)
  }

  // Another tab may let the new worker in, so each tab picks its own moment to reload.
  let controlled = !!workers.controller
  workers.addEventListener('controllerchange', () => {
    if (controlled) whenQuiet(() => location.reload())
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
