import { expect, test } from 'vitest'
import { completions, splitTyped, withTilde } from './folders'

test.each([
  ['', '~', ''],
  [' ~ ', '~', ''],
  ['~/my code/', '~/my code', ''],
  ['~/my code/sh', '~/my code', 'sh'],
  ['code/sh', '~/code', 'sh'],
  ['/', '/', ''],
  ['/sr\r\n', '/', 'sr'],
])('%j lists %j and completes %j', (typed, dir, partial) => {
  expect(splitTyped(typed)).toEqual({ dir, partial })
})

test('completion ignores letter case, and hidden folders until a dot is typed', () => {
  const names = ['Shop', 'workshop', 'blog', '.shop']
  expect(completions(names, 'SHO').shown).toEqual(['Shop', 'workshop'])
  expect(completions(names, '.s').shown).toEqual(['.shop'])
})

test('only the home folder itself becomes a tilde', () => {
  const paths = ['/home/me', '/home/me/a', '/home/meg']
  expect(paths.map((path) => withTilde(path, '/home/me'))).toEqual(['~', '~/a', '/home/meg'])
})
