import { describe, expect, it } from 'vitest'
import type { Event } from '../wire'
import { Log } from './log.svelte'

const PAGE = 30

/** An endless session: each turn is a prompt, a message and an end. */
function event(seq: number): Event {
  const [kind, data] = [
    ['turn_ended', { outcome: 'completed', duration_ms: 1 }],
    ['turn_started', { prompt: { id: `p${seq}`, text: 'Go' } }],
    ['message', { item: `m${seq}`, text: `Reply ${seq}` }],
  ][seq % 3]!
  return { id: seq, seq, turn: Math.ceil(seq / 3), at: '', kind, data } as Event
}
const span = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, at) => from + at)
const range = (from: number, to: number) => span(from, to).map(event)
const shown = (log: Log) => log.transcript.rows.map((row) => row.seq)

function opened(head: number) {
  const fetched: object[] = []
  const log = new Log(async ({ before, after = 0 }) => {
    fetched.push({ before, after })
    return {
      events: before ? range(Math.max(1, before - PAGE), before - 1) : range(after + 1, Math.min(head, after + PAGE)),
    }
  })
  log.reset({ epoch: 'a', events: range(head - PAGE + 1, head) })
  return { log, fetched }
}

describe('Log', () => {
  it('pages back to the start, and takes a page that was asked for twice once', async () => {
    const { log } = opened(75)
    await Promise.all([log.older(), log.older()])
    expect(shown(log)).toEqual(span(16, 75))
    await log.older()
    expect([shown(log), log.hasOlder]).toEqual([span(1, 75), false])
  })

  it('pages back to the beginning of a turn in one go', async () => {
    const { log } = opened(300)
    await log.older(71)
    expect([log.transcript.turns[71]?.whole, shown(log)]).toEqual([true, span(181, 300)])
  })

  it('jumps far back with one page, and keeps the present meanwhile', async () => {
    const { log, fetched } = opened(99_999)
    await log.reveal(100)
    log.append(range(100_000, 100_002))
    expect([shown(log), fetched.length, log.hasNewer]).toEqual([span(100, 129), 1, true])
    log.latest()
    expect(shown(log)).toEqual(span(99_970, 100_002))
  })

  it('joins the present again by paging forwards', async () => {
    const { log } = opened(120)
    await log.reveal(10)
    while (log.hasNewer) await log.newer()
    log.append(range(121, 122))
    expect(shown(log)).toEqual(span(10, 122))
  })

  it('keeps what is on screen only when the last events carry on from it', () => {
    const { log } = opened(60)
    log.reset({ epoch: 'a', events: range(55, 66) })
    expect(shown(log)).toEqual(span(31, 66))
    log.reset({ epoch: 'a', events: range(100, 102) })
    expect(shown(log)).toEqual(span(100, 102))
    log.reset({ epoch: 'restored', events: range(1, 3) })
    expect(shown(log)).toEqual(span(1, 3))
  })

  it('drops a page that arrives after a restore', async () => {
    const { log } = opened(60)
    const older = log.older()
    log.reset({ epoch: 'restored', events: range(1, 3) })
    await older
    expect(shown(log)).toEqual(span(1, 3))
  })

  it('stays bounded while it is followed, in whole turns, but never under a reader', () => {
    const { log } = opened(30)
    for (let seq = 31; seq <= 9000; seq++) log.append([event(seq)])
    expect(shown(log).length).toBeLessThanOrEqual(1200)
    expect([log.transcript.rows[0]?.type, log.hasOlder]).toEqual(['prompt', true])

    const first = shown(log)[0]!
    log.following = false
    log.append(range(9001, 12_000))
    expect(shown(log)).toEqual(span(first, 12_000))
  })

  it('builds an open message, starts it afresh after a reconnect and lets its event replace it', () => {
    const { log } = opened(31)
    log.delta({ item: 'm32', offset: 0, text: 'Ré' })
    log.delta({ item: 'm32', offset: 3, text: 'p' })
    expect(log.open).toMatchObject([{ text: 'Rép' }])
    log.delta({ item: 'm32', offset: 0, text: 'Réply' })
    expect(log.open).toMatchObject([{ text: 'Réply' }])
    log.append([event(32)])
    log.delta({ item: 'm32', offset: 0, text: 'late' })
    expect(log.open).toEqual([])
  })
})
