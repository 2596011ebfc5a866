import { duration as runningTime } from '$lib/time.svelte'

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

/** 950, 1.2k, 3M. */
export function count(n: number): string {
  return compact.format(n).replace('K', 'k')
}

/** Like a running time, but with tenths under a second. */
export function duration(ms: number): string {
  return ms < 950 ? `${(ms / 1000).toFixed(1)}s` : runningTime(ms + 500)
}

/** The time of day, with the date unless it is today's. */
export function timeOfDay(time: string, now = new Date()): string {
  const at = new Date(time)
  if (!(at.getTime() > 0)) return ''
  const day = at.toDateString() === now.toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const)
  const year = at.getFullYear() === now.getFullYear() ? undefined : 'numeric'
  return at.toLocaleString(undefined, { ...day, year, hour: 'numeric', minute: '2-digit' })
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`
}

export function bytes(n: number): string {
  if (n < 1024) return `${n} B`
  return n < 1 << 20 ? `${Math.round(n / 1024)} KiB` : `${(n / (1 << 20)).toFixed(1)} MiB`
}

export function plural(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? '' : 's'}`
}

/** Shortens a path that lies inside a folder. Any other stays whole, so that it stands out. */
export function relative(path: string, dir: string): string {
  const inside = path.startsWith(`${dir}/`) && !path.split('/').includes('..')
  return inside ? path.slice(dir.length + 1) : path
}
