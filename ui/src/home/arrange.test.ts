import { expect, test } from 'vitest'
import type { Session } from '$lib/api/types'
import { arrange, entryOf, type Entry } from './arrange'

function entry(id: string, second: string, dir: string, more: Partial<Session> = {}, machine = 'one') {
  const session = { id, status: 'idle', active_at: `2026-01-01T00:00:${second}Z`, spec: { dir }, ...more }
  return entryOf({ key: machine }, session as Session)
}

const ids = (entries: Entry[]) => entries.map(({ session }) => session.id)
const projects = (entries: Entry[]) => arrange(entries).projects.map(({ name, entries }) => [name, ...ids(entries)])

test('each session is in one section, and an archived one shows only while it needs you or works', () => {
  const asks = [{ id: 'a', type: 'tool' as const }]
  const sections = arrange([
    entry('new ask', '09', '/a', { asks, pinned: true }),
    entry('old ask', '01', '/a', { asks, archived: true }),
    entry('busy', '02', '/a', { status: 'working', pinned: true }),
    entry('pin', '03', '/a', { pinned: true }),
    entry('shelved', '04', '/a', { archived: true, pinned: true }),
  ])
  expect([sections.asking, sections.working, sections.pinned].map(ids)).toEqual([
    ['old ask', 'new ask'],
    ['busy'],
    ['pin'],
  ])
  expect(sections.projects).toEqual([])
})

test('projects go by workspace, then repository, the latest first', () => {
  expect(
    projects([
      entry('whole second', '05', '/code/shop/web', { repository: '/code/shop' }),
      entry('a moment later', '05.5', '/home/shop', {}, 'two'),
      entry('named', '07', '/code/shop', { workspace: 'Launch' }),
      entry('named in lower case', '01', '/code/blog', { workspace: 'launch' }),
    ]),
  ).toEqual([
    ['Launch', 'named', 'named in lower case'],
    ['shop', 'a moment later', 'whole second'],
  ])
})

test('two folders of one name on one machine stay apart', () => {
  expect(projects([entry('x', '02', '/work/api'), entry('y', '01', '/play/api')])).toEqual([
    ['work/api', 'x'],
    ['play/api', 'y'],
  ])
})
