import { expect, test } from 'vitest'
import { nearest, type Loop } from './limits'

test('the meter shows the nearest limit', () => {
  const loop = { turns: 3, max_turns: 10, spent_usd: 0.2, max_usd: 2, max_seconds: 600 } as Loop
  loop.started_at = new Date(0).toISOString()
  expect(nearest(loop, 0).text).toBe('Turn 3 of 10')
  expect(nearest({ ...loop, spent_usd: 1.5 }, 0)).toEqual({ used: 0.75, text: '$1.50 of $2.00' })
  expect(nearest({ ...loop, spent_usd: 9, max_usd: 0 }, 480_000).text).toBe('2m 00s left')
})
