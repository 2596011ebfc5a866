import { expect, test } from 'vitest'
import type { ClientFrame, Event } from '../api/types'
import { Feeds } from './feeds'

test('a follower gets each event once and in order, across reconnects and a restore', () => {
  const sent: ClientFrame[] = []
  let seen: number[] = []
  const feeds = new Feeds((frame) => sent.push(frame))
  const deliver = (epoch: string, seqs: number[], reset = false) =>
    feeds.deliver({ type: 'events', session: 's', reset, events: seqs.map((seq) => ({ seq }) as Event) }, epoch)
  feeds.follow('s', {
    events: ({ reset, events = [] }) => (seen = [...(reset ? [] : seen), ...events.map(({ seq }) => seq)]),
    delta() {},
  })

  deliver('old', [9]) // meant for an earlier follower
  deliver('old', [3, 4], true)
  deliver('old', [4, 5])
  deliver('old', [7])
  expect(seen).toEqual([3, 4, 5])
  feeds.reopen()
  expect(sent.at(-1)).toEqual({ type: 'open', session: 's', compact: true, epoch: 'old', after: 5 })

  deliver('new', [1, 2], true)
  deliver('new', [3])
  expect(seen).toEqual([1, 2, 3])
})
