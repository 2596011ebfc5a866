import type { Schemas } from '$lib/api/types'

export type Schedule = Schemas['Schedule']

/** When to run, as the form holds it. */
export interface Trigger {
  kind: 'once' | 'repeat' | 'reset'
  at: string
  /** A cron line's weekdays, or the word hourly or cron. */
  days: string
  time: string
  cron: string
  zone: string
  window: number
  offset: number | null
  repeat: boolean
}

const weekdays = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']

export const dayChoices = [
  { value: '*', label: 'Every day' },
  { value: '1-5', label: 'Weekdays' },
  ...[1, 2, 3, 4, 5, 6, 0].map((day) => ({ value: String(day), label: `${weekdays[day]}s` })),
  { value: 'hourly', label: 'Every hour' },
  { value: 'cron', label: 'By a cron line' },
]

export const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone

export function defaultTrigger(): Trigger {
  const soon = new Date(Date.now() + 3_600_000)
  const at = new Date(soon.getTime() - soon.getTimezoneOffset() * 60_000).toISOString().slice(0, 16)
  return { kind: 'once', at, days: '*', time: '03:00', cron: '', zone: ownZone(), window: 0, offset: 1, repeat: false }
}

export function requestOf(t: Trigger): Pick<Schemas['NewSchedule'], 'at' | 'cron' | 'zone' | 'reset'> {
  if (t.kind === 'once') return { at: new Date(t.at).toISOString() }
  if (t.kind === 'reset')
    return { reset: { window_minutes: t.window, offset_seconds: (t.offset ?? 0) * 60, repeat: t.repeat } }
  const [hour, minute] = t.time.split(':').map(Number)
  const cron = t.days === 'cron' ? t.cron : t.days === 'hourly' ? '@hourly' : `${minute} ${hour} * * ${t.days}`
  return { cron, zone: t.zone }
}

/** A trigger in words, where it has simple ones. */
export function describe({ cron, zone, reset }: Pick<Schedule, 'cron' | 'zone' | 'reset'>) {
  if (reset) {
    const minutes = Math.round((reset.offset_seconds ?? 0) / 60)
    return `${minutes ? `${minutes} min after` : 'At'} ${reset.repeat ? 'each' : 'the next'} quota reset`
  }
  if (!cron) return 'Once'
  if (cron === '@hourly') return 'Every hour'
  const [, minute = '', hour = '', days] = /^(\d+) (\d+) \* \* (\S+)$/.exec(cron) ?? []
  const label = dayChoices.find(({ value }) => value === days)?.label
  return `${label ? `${label} at ${hour.padStart(2, '0')}:${minute.padStart(2, '0')}` : cron}, ${zone}`
}

export function moment(time: string) {
  const parts = { weekday: 'short', day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' } as const
  const at = new Date(time)
  return at.toLocaleString(
    undefined,
    at.getFullYear() === new Date().getFullYear() ? parts : { ...parts, year: 'numeric' },
  )
}
