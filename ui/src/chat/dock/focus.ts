import { tick } from 'svelte'

const shown = (element: Element) => element.getClientRects().length > 0

/**
 * If the focus went away with what held it, gives it to what has taken its place. That is never a button, which a key
 * meant for something else would press, nor a field on a touch screen, which would raise the keyboard.
 */
export async function recoverFocus(): Promise<void> {
  await tick()
  const held = document.activeElement
  if (held && held !== document.body && shown(held)) return
  const field = matchMedia('(pointer: coarse)').matches ? [] : ['[data-dock] textarea']
  const heir = ['[data-ask]', ...field, '[data-dock]', 'main']
    .flatMap((selector) => [...document.querySelectorAll<HTMLElement>(selector)])
    .find(shown)
  if (!heir) return
  if (heir.tabIndex < 0) heir.tabIndex = -1
  heir.focus({ preventScroll: true })
}
