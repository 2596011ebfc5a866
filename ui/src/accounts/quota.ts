import type { Schemas } from '$lib/api/types'
import { moment } from '$lib/local-times'

type Account = Schemas['Account']
type Quota = Schemas['AccountQuota']

const DAY_MINUTES = 24 * 60

/** A quota once the resets before `now` have happened. */
export function current(quota: Quota, now: number): Quota {
  const past = (time?: string) => !!time && Date.parse(time) <= now
  return {
    ...quota,
    spent: quota.spent && !past(quota.resets_at),
    windows: quota.windows?.map((window) => (past(window.resets_at) ? { minutes: window.minutes, used: 0 } : window)),
  }
}

/** "5 hours", "7 days". */
export function span(minutes: number) {
  const [count, unit] =
    minutes >= DAY_MINUTES
      ? [minutes / DAY_MINUTES, 'day']
      : minutes >= 60
        ? [minutes / 60, 'hour']
        : [minutes, 'minute']
  const rounded = Math.round(count)
  return `${rounded} ${unit}${rounded === 1 ? '' : 's'}`
}

/** It never rounds up to a full window. */
export const percent = (used: number) => `${used >= 1 ? 100 : Math.min(99, Math.round(used * 100))}%`

/** One line on what an account has left, or on why that is not known. */
export function standing({ quota: reported, problem, no_quota }: Account, now: number) {
  if (problem || !reported) return problem?.detail ?? no_quota
  const { spent, resets_at, windows = [] } = current(reported, now)
  if (spent) return resets_at ? `Spent until ${moment(resets_at, now)}` : 'Spent'
  return (
    windows.map(({ used, minutes }) => `${percent(used)} of ${span(minutes)}`).join(', ') ||
    'Not spent. The agent gave no figures.'
  )
}

export function usable({ quota, problem, signed_in }: Account, now: number) {
  return !problem && signed_in !== false && !(quota && current(quota, now).spent)
}
