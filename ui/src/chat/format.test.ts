import { expect, it } from 'vitest'
import { count, dollars, duration, relative } from './format'

it('words figures', () => {
  expect([950, 1234, 3_000_000].map(count)).toEqual(['950', '1.2k', '3M'])
  expect([420, 960, 59_600, 185_000].map(duration)).toEqual(['0.4s', '1s', '1m 00s', '3m 05s'])
  expect([0, 0.001, 1.5].map(dollars)).toEqual(['$0.00', '<$0.01', '$1.50'])
})

it('shortens only the paths that are inside the folder', () => {
  const paths = ['/app/src/a.go', '/apple/a.go', '/app/../etc/passwd']
  expect(paths.map((path) => relative(path, '/app'))).toEqual(['src/a.go', '/apple/a.go', '/app/../etc/passwd'])
})
