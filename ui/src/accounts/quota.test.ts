import { expect, test } from 'vitest'
import { percent, span, standing, usable } from './quota'

const resets_at = '2030-01-01T12:00:00Z'
const reset = Date.parse(resets_at)
const account = (spent: boolean) => ({
  agent: 'claude-code',
  name: 'work',
  dir: '/work',
  quota: { spent, resets_at, reported_at: resets_at, windows: [{ minutes: 300, used: 1, resets_at }] },
})

test('an account is spent only until its reset', () => {
  expect(standing(account(true), reset - 1)).toMatch(/^Spent until /)
  expect(usable(account(true), reset - 1)).toBe(false)
  expect(standing(account(true), reset)).toBe('0% of 5 hours')
  expect(usable(account(true), reset)).toBe(true)
})

test('a full window is not a wall', () => {
  expect(standing(account(false), reset - 1)).toBe('100% of 5 hours')
  expect(usable(account(false), reset - 1)).toBe(true)
})

test('figures read plainly', () => {
  expect([0.004, 0.58, 0.999, 1].map(percent)).toEqual(['0%', '58%', '99%', '100%'])
  expect([30, 60, 299, 10080].map(span)).toEqual(['30 minutes', '1 hour', '5 hours', '7 days'])
})
