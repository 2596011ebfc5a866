import { expect, test } from 'vitest'
import { cost, earlier, sum, type Row } from './sums'

const row = (day: string, machine = 'a'): Row => ({
  ...sum([]),
  total_tokens: 5,
  day,
  machine,
  agent: '',
  model: '',
  project: '',
})

test('a period is compared only with one that every machine has records through', () => {
  const before = (...rows: Row[]) => earlier([...rows, row('2026-03-10')], '2026-03-08', 7)?.total_tokens
  expect(before(row('2026-03-01'), row('2026-03-07'))).toBe(10)
  expect(before(row('2026-03-02'))).toBeUndefined()
  expect(before(row('2026-02-01'))).toBeUndefined()
  expect(before(row('2026-03-01'), row('2026-03-09', 'b'))).toBeUndefined()
})

test('what is unpriced is never free', () => {
  expect(cost({ ...row(''), unpriced_tokens: 5 })).toBe('Unpriced')
  expect(cost({ ...row(''), unpriced_tokens: 2, cost_usd: 1 })).toBe('$1.00+')
})
