let holds = 0

/** Keeps the app from reloading into a new version until the returned function is called. */
export function holdUpdates() {
  holds++
  return () => void holds--
}

/** A reload now would lose nothing and interrupt nobody. */
export function mayReload() {
  const typing = document.activeElement instanceof HTMLInputElement && document.activeElement.value !== ''
  const drafting = [...document.querySelectorAll('textarea')].some((field) => field.value !== '')
  return holds === 0 && !typing && !drafting && !document.querySelector('dialog[open]')
}

/** Reloads now, into the next version if one waits: the machine no longer has the files of this one. */
export async function reloadApp() {
  const waiting = (await navigator.serviceWorker?.getRegistration())?.waiting
  if (!waiting) return location.reload()
  navigator.serviceWorker.addEventListener('controllerchange', () => location.reload())
  waiting.postMessage('take-over')
}
