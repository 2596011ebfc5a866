import { expect, test } from 'vitest'
import { byRepository } from './groups'

test('two repositories of one name stay apart, and one on two machines stays together', () => {
  const at = (key: string, working_dir: string) => ({ machine: { key }, conversation: { working_dir } })
  const groups = byRepository([at('a', '/job/api'), at('a', '/own/api'), at('a', '/home/site'), at('b', '/Users/site')])
  expect(groups.map(([title, entries]) => `${title} ${entries.length}`)).toEqual(['/job/api 1', '/own/api 1', 'site 2'])
})
