import type { Schemas } from '$lib/api/types'
import { dollars } from '../chat/format'

export type Row = Schemas['DayUsage'] & { machine: string }
export type Column = 'day' | 'model' | 'agent' | 'project' | 'machine'
export type Measure = 'cost_usd' | 'total_tokens'

const FIELDS = [
  'input',
  'output',
  'cache_read',
  'cache_write',
  'cache_write_1h',
  'total_tokens',
  'cost_usd',
  'unpriced_tokens',
] as const
export type Sum = Record<(typeof FIELDS)[number], number>

export function sum(rows: Sum[]): Sum {
  return Object.fromEntries(FIELDS.map((field) => [field, rows.reduce((n, row) => n + row[field], 0)])) as Sum
}

export function groupBy(rows: Row[], column: Column): (Sum & { name: string })[] {
  const groups = new Map<string, Row[]>()
  for (const row of rows) {
    if (!groups.has(row[column])) groups.set(row[column], [])
    groups.get(row[column])?.push(row)
  }
  return [...groups].map(([name, members]) => ({ name, ...sum(members) }))
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10)
}

export function today(now = new Date()): string {
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10)
}

/** The sum of the days before a period, unless some machine's records begin too late to cover them. */
export function earlier(rows: Row[], from: string, days: number): Sum | undefined {
  const start = addDays(from, -days)
  const covered = new Set(rows.filter(({ day }) => day <= start).map(({ machine }) => machine))
  const within = rows.filter(({ day }) => day >= start && day < from)
  return within.length > 0 && rows.every(({ machine }) => covered.has(machine)) ? sum(within) : undefined
}

export function cost({ cost_usd, unpriced_tokens, total_tokens }: Sum): string {
  if (unpriced_tokens === 0) return dollars(cost_usd)
  return unpriced_tokens === total_tokens ? 'Unpriced' : `${dollars(cost_usd)}+`
}
