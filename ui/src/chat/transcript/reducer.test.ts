import { describe, expect, it } from 'vitest'
import type { Event, ToolCall } from '../wire'
import { emptyTranscript, proseKey, reduce } from './reducer'
import { changedFiles, summarise, tokensOf } from './summary'

type Entry = [kind: string, data: object]

function events(...entries: Entry[]): Event[] {
  return entries.map(([kind, data], index) => ({ id: index, seq: index + 1, turn: 1, at: '', kind, data }) as Event)
}
const read = (list: Event[]) =>
  list.reduce((t, event) => reduce(t, event, (kind) => kind === 'drawn'), emptyTranscript())
const tool = (id: string, more: Partial<ToolCall> = {}): ToolCall => ({
  id,
  name: 'T',
  kind: 'read',
  title: id,
  input: { text: '{}' },
  ...more,
})
const called = (id: string, more?: Partial<ToolCall>): Entry => ['tool_called', { call: tool(id, more) }]
const finished = (id: string, more = {}): Entry => ['tool_finished', { id, output: { text: '' }, ...more }]
const diff = (path: string) => ({ path, change: 'modify' as const, patch: { text: '' }, added: 2, removed: 1 })
const started: Entry = ['turn_started', { prompt: { id: 'p', text: 'Go' } }]
const ended: Entry = ['turn_ended', { outcome: 'completed', duration_ms: 5 }]

describe('reduce', () => {
  it('folds thoughts and calls between two pieces of prose into one group', () => {
    const t = read(
      events(
        started,
        ['message', { item: 'a', text: 'Looking.' }],
        called('1'),
        ['message', { item: 'b', text: 'Hm', thinking: true }],
        called('2'),
        ['message', { item: 'c', text: 'Done.' }],
        ended,
      ),
    )
    expect(t.rows.map((row) => row.type)).toEqual(['prompt', 'prose', 'steps', 'prose', 'end'])
    expect(t.rows[2]).toMatchObject({ steps: [{ call: '1' }, { message: { text: 'Hm' } }, { call: '2' }] })
    expect(t.turns[1]?.prose.map((text) => text.text)).toEqual(['Looking.', 'Done.'])
  })

  it('skips unknown kinds and repeated events', () => {
    const list = events(started, ['from_the_future', {}], ended)
    expect(read([...list, ...list]).rows.map((row) => row.type)).toEqual(['prompt', 'end'])
  })

  it('gives a row to a kind that a feature draws', () => {
    expect(read(events(['drawn', {}])).rows).toMatchObject([{ type: 'feature', event: { kind: 'drawn' } }])
  })

  it('replaces a call that is announced again', () => {
    const t = read(events(called('1'), called('1', { title: 'better' })))
    expect(t.rows).toMatchObject([{ steps: [{ call: '1' }] }])
    expect(t.calls['1']?.title).toBe('better')
  })

  it('gives every row its own key, also when an item repeats', () => {
    const message: Entry = ['message', { item: 'a', text: 'x' }]
    expect(read(events(message, message)).rows.map((row) => row.key)).toEqual([proseKey('a'), '2'])
  })

  it('counts only the edits that succeeded, as they really were', () => {
    const t = read(
      events(
        called('1', { diffs: [diff('/denied')] }),
        finished('1', { failed: true }),
        called('2', { diffs: [diff('/proposed')] }),
        finished('2', { diffs: [diff('/real')] }),
        called('3', { diffs: [diff('/real')] }),
        finished('3'),
        called('4', { diffs: [diff('/stopped')] }),
      ),
    )
    expect(changedFiles(t.turns[1]?.diffs ?? [])).toMatchObject([{ path: '/real', added: 4, removed: 2 }])
  })

  it('leaves out the agent’s own plan file', () => {
    const draft = called('1', { diffs: [diff('/me/plans/a.md')], draft: true })
    const t = read(events(draft, finished('1'), called('2', { diffs: [diff('/shop/plans/a.md')] }), finished('2')))
    expect(t.turns[1]?.diffs).toMatchObject([{ path: '/shop/plans/a.md' }])
  })

  it('reads a page that starts at any event of a turn', () => {
    const ask = { id: 'q', type: 'question' }
    const list = events(
      started,
      called('task', { subagent: true }),
      called('child', { parent: 'task' }),
      ['ask_opened', { ask }],
      finished('child', { diffs: [diff('/a')] }),
      ['ask_closed', { id: 'q', answer: { allow: true } }],
      finished('task'),
      ended,
    )
    expect(read(list).nested.task).toEqual([{ call: 'child' }])
    expect(read(list.slice(2)).rows[0]).toMatchObject({ steps: [{ call: 'child' }] })
    expect(read(list.slice(4)).turns[1]).toMatchObject({ whole: false, diffs: [{ path: '/a' }] })
    for (const from of list.keys()) expect(read(list.slice(from)).rows.at(-1)?.type).toBe('end')
  })

  it('records denials and answers, but not plain approvals', () => {
    const decide = (id: string, type: string, allow: boolean): Entry[] => [
      ['ask_opened', { ask: { id, type, call: tool(id) } }],
      ['ask_closed', { id, answer: { allow } }],
    ]
    const t = read(events(...decide('a', 'tool', true), ...decide('b', 'tool', false), ...decide('c', 'plan', true)))
    expect(t.rows).toMatchObject([{ ask: { id: 'b' } }, { ask: { id: 'c' } }])
  })

  it('keeps the last text of a person’s prompts that left the queue unsent', () => {
    const t = read(
      events(
        ['prompt_queued', { prompt: { id: 'a', text: 'First' } }],
        ['prompt_queued', { prompt: { id: 'b', text: 'Again', author: 'loop' } }],
        ['prompt_edited', { prompt: { id: 'a', text: 'Better' } }],
        ['prompts_removed', { ids: ['a', 'b', 'on an older page'] }],
      ),
    )
    expect(t.rows).toMatchObject([{ type: 'unsent', prompts: [{ text: 'Better' }] }])
  })

  it('shows a run of retries as its latest', () => {
    const retry = (attempt: number): Entry => ['retrying', { attempt, detail: 'Overloaded' }]
    expect(read(events(retry(1), retry(2))).rows).toMatchObject([{ retry: { attempt: 2 } }])
  })
})

describe('summaries', () => {
  it('counts calls by class', () => {
    const unknown = tool('5', { kind: 'new' as 'other' })
    expect(summarise([tool('1'), tool('2', { kind: 'edit' }), tool('3'), tool('4'), unknown])).toBe(
      '3 reads, 1 edit, 1 tool call',
    )
  })

  it('keeps cached tokens apart', () => {
    const usage = { model: 'm', input: 1, output: 2, cache_write: 4, cache_read: 100 }
    expect(tokensOf({ outcome: 'completed', duration_ms: 1, usage: [usage, usage] })).toEqual({
      fresh: 14,
      cached: 200,
    })
  })
})
