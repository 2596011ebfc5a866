import type { Schemas } from '$lib/api/types'
import { duration } from '$lib/time.svelte'

export type Loop = Schemas['Loop']

/** A loop's limits as the form holds them. An emptied number field is null. */
export interface Limits {
  turns: number | null
  usd: number | null
  hours: number | null
  phrase: string
  check: string
  wait: boolean
}

export const defaultLimits = (): Limits => ({ turns: 10, usd: 2, hours: null, phrase: '', check: '', wait: false })

export const limitsOf = (loop: Schemas['LoopLimits']): Limits => ({
  turns: loop.max_turns ?? null,
  usd: loop.max_usd ?? null,
  hours: loop.max_seconds ? loop.max_seconds / 3600 : null,
  phrase: loop.phrase ?? '',
  check: loop.check ?? '',
  wait: !!loop.wait_for_quota,
})

export const requestOf = (limits: Limits): Schemas['LoopLimits'] => ({
  max_turns: limits.turns ?? undefined,
  max_usd: limits.usd ?? undefined,
  max_seconds: Math.ceil((limits.hours ?? 0) * 3600),
  phrase: limits.phrase,
  check: limits.check,
  wait_for_quota: limits.wait,
})

const dollars = (usd: number) => `$${usd.toFixed(2)}`

/** The limit that the loop has used most of. */
export function nearest(loop: Loop, now: number) {
  const { turns, max_turns = 1, spent_usd, max_usd, max_seconds } = loop
  const limits = [{ used: turns / max_turns, text: `Turn ${turns} of ${max_turns}` }]
  if (max_usd) limits.push({ used: spent_usd / max_usd, text: `${dollars(spent_usd)} of ${dollars(max_usd)}` })
  if (max_seconds) {
    const passed = now - Date.parse(loop.started_at)
    limits.push({ used: passed / 1000 / max_seconds, text: `${duration(max_seconds * 1000 - passed)} left` })
  }
  return limits.reduce((most, limit) => (limit.used > most.used ? limit : most))
}
