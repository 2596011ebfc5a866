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
