import { sessionPath } from '$lib/paths'
import { place, router } from '$lib/router.svelte'
import { overview } from '../../home/overview.svelte'
import { here } from '../here.svelte'
import { tabs } from './tabs.svelte'

// On a Mac, Option alone types letters.
const mac = /Mac|iPad/.test(navigator.userAgent)
export const modifier = mac ? '⌃⌥' : 'Alt'

function nextAsk() {
  const { asking } = overview
  const next = asking[(asking.findIndex(({ session }) => session.id === here.id) + 1) % asking.length]
  if (next) router.go(sessionPath(next.machine, next.session.id))
}

export const shortcuts = [
  { key: 'N', code: /^KeyN$/, does: 'New session', run: () => router.go('/app/new') },
  { key: 'H', code: /^KeyH$/, does: 'Home', run: () => router.go('/') },
  { key: 'A', code: /^KeyA$/, does: 'Next session that needs you', run: nextAsk },
  { key: '1–9', code: /^Digit[1-9]$/, does: 'Go to a tab', run: (code: string) => tabs.show(Number(code.at(-1)) - 1) },
  { key: ']', code: /^BracketRight$/, does: 'Next tab', run: () => tabs.step(1) },
  { key: '[', code: /^BracketLeft$/, does: 'Previous tab', run: () => tabs.step(-1) },
  { key: 'W', code: /^KeyW$/, does: 'Close the tab', run: () => tabs.close(tabs.current) },
  { key: ',', code: /^Comma$/, does: 'Settings', run: () => router.go('/app/settings') },
  { key: '/', code: /^Slash$/, does: 'These shortcuts', run: () => place('shortcuts').show() },
]

export function obey(event: KeyboardEvent) {
  if (!event.altKey || event.ctrlKey !== mac || event.metaKey || event.shiftKey || event.isComposing) return
  const shortcut = shortcuts.find(({ code }) => code.test(event.code))
  if (!shortcut || document.querySelector('dialog[open]')) return
  event.preventDefault()
  shortcut.run(event.code)
}
