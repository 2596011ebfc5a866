import { createSubscriber } from 'svelte/reactivity'

function ticker(ms: number) {
  return createSubscriber((update) => {
    const timer = setInterval(update, ms)
    return () => clearInterval(timer)
  })
}

const eachSecond = ticker(1000)
const eachHalfMinute = ticker(30_000)

/** The time, which ticks only while something shows it. */
export const clock = {
  get now() {
    eachSecond()
    return Date.now()
  },
}

/** "8s", "2m 05s", "1h 12m". */
export function duration(ms: number) {
  const seconds = Math.max(0, Math.floor(ms / 1000))
  const pad = (n: number) => String(n % 60).padStart(2, '0')
  if (seconds < 60) return `${seconds}s`
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${pad(seconds)}s`
  return `${Math.floor(seconds / 3600)}h ${pad(Math.floor(seconds / 60))}m`
}

/** "just now", "5m ago", "3d ago", then the date. It stays current on a screen. */
export function ago(time: string | number) {
  eachHalfMinute()
  const at = typeof time === 'string' ? Date.parse(time) : time
  const minutes = Math.floor((Date.now() - at) / 60_000)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return `${minutes}m ago`
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`
  if (minutes < 14 * 24 * 60) return `${Math.floor(minutes / (24 * 60))}d ago`
  return date(at)
}

export function date(time: string | number) {
  const at = typeof time === 'string' ? Date.parse(time) : time
  return new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' }).format(at)
}
