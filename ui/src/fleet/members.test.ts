import { expect, test } from 'vitest'
import { isCallable, withHearsay, type Member } from './members'

function member(id: string, more: Partial<Member> = {}): Member {
  const url = `https://${id}.tailnet.test`
  return { id, name: id, url, self: false, trust: 'automatic', online: true, last_seen: '', ...more }
}

test.each([
  ['https://desk.tailnet.test', {}, true],
  ['https://desk.tailnet.test', { trust: 'confirmed' }, true],
  ['https://desk.tailnet.test', { trust: 'offered' }, false],
  ['https://desk.tailnet.test', { trust: 'ignored' }, false],
  ['https://desk.tailnet.test', { trust: 'of a newer version' as never }, false],
  ['https://desk.tailnet.test', { url: 'https://nas.example.com' }, false],
  ['http://localhost:7717', {}, false],
  ['https://192.168.1.4:7718', {}, false],
] as const)('from %s, a machine with %j is called: %s', (origin, more, called) => {
  expect(isCallable(member('nas', more), origin)).toBe(called)
})

test('another machine’s list adds and renames, but drops nobody and undoes no decision', () => {
  const known = [member('desk', { self: true }), member('nas'), member('old', { trust: 'ignored' }), member('hidden')]
  const heard = [
    member('nas', { self: true, name: 'attic' }),
    member('desk', { online: false }),
    member('old'),
    member('new'),
    member('friend', { trust: 'confirmed' }),
  ]
  expect(withHearsay(known, heard)).toEqual([
    member('desk', { self: true, online: false }),
    member('nas', { name: 'attic' }),
    member('old', { trust: 'ignored' }),
    member('hidden'),
    member('new'),
  ])
})
