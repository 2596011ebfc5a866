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

const wallTime = (at: Date) => new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16)

export function defaultTrigger(): Trigger {
  const at = wallTime(new Date(Date.now() + 3_600_000))
  return { kind: 'once', at, days: '*', time: '03:00', cron: '', zone: ownZone(), window: 0, offset: 1, repeat: false }
}

/** A cron line as one of the simple choices, if it is one. */
function simple(cron: string) {
  const [, minute = '', hour = '', days] = /^(\d+) (\d+) \* \* (\S+)$/.exec(cron) ?? []
  const choice = dayChoices.find(({ value }) => value === days)
  return choice && { ...choice, time: `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}` }
}

export function triggerOf({ at, cron, zone = ownZone(), reset }: Schedule): Trigger {
  const base = defaultTrigger()
  if (reset) {
    const { window_minutes: window = 0, offset_seconds = 0, repeat = false } = reset
    return { ...base, kind: 'reset', window, offset: Math.round(offset_seconds / 60), repeat }
  }
  if (!cron) return at ? { ...base, at: wallTime(new Date(at)) } : base
  const { value: days = cron === '@hourly' ? 'hourly' : 'cron', time = base.time } = simple(cron) ?? {}
  return { ...base, kind: 'repeat', days, time, cron, zone }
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
  const choice = simple(cron)
  return `${choice ? `${choice.label} at ${choice.time}` : cron}, ${zone}`
}

export function moment(time: string) {
  const parts = { weekday: 'short', day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' } as const
  const at = new Date(time)
  return at.toLocaleString(
    undefined,
    at.getFullYear() === new Date().getFullYear() ? parts : { ...parts, year: 'numeric' },
  )
}
