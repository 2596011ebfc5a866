import { expect, test } from 'vitest'
import { windowOf } from './window'

test('a window is read as people write it, or refused', () => {
  for (const typed of ['128000', ' 128,000 ', '128.000', '128 000', '128K', '0.128m'])
    expect(windowOf(typed)).toBe(128_000)
  expect(windowOf('')).toBe(0)
  for (const typed of ['128000.5', '-128000', 'big']) expect(() => windowOf(typed)).toThrow(typed)
})
