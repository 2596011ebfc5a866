import type { Event } from '../chat/wire'

type Place = Pick<Event, 'seq' | 'at' | 'kind'>

/** Whether a transcript's last page lacks something that was shown from its span, as it does after a rewind. */
export function dropsAny(page: Place[], shown: Place[]): boolean {
  const times = new Map(page.map(({ seq, at }) => [seq, at]))
  const from = page[0]?.seq ?? 0
  // The start of the conversation and the ends of turns are not stored, so they come and go.
  return shown.some(({ seq, at, kind }) => seq >= from && seq > 1 && kind !== 'turn_ended' && times.get(seq) !== at)
}
