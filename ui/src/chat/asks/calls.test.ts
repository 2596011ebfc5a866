import { expect, it } from 'vitest'
import type { Source } from '../source'
import type { ToolCall } from '../wire'
import { extraOptions, isClipped, unclipped } from './calls'

const source = { blob: async (name: string) => new Blob([`all of ${name}`]) } as Source
const clipped = (blob: string) => ({ text: 'all', blob })
const base: ToolCall = { id: '1', name: 'T', kind: 'other', title: '', input: clipped('input') }
const diff = { path: '/a', change: 'add' as const, added: 1, removed: 0 }

it('fetches every text that decides a call, and leaves the call as it was', async () => {
  const call = { ...base, command: clipped('command'), diffs: [{ ...diff, patch: clipped('patch') }] }
  const whole = await unclipped(source, call)
  expect([whole.command?.text, whole.diffs?.[0]?.patch.text]).toEqual(['all of command', 'all of patch'])
  expect([isClipped(call), isClipped(whole)]).toEqual([true, false])
})

it('needs the arguments only where they are what the card shows', async () => {
  expect((await unclipped(source, base)).input.text).toBe('all of input')
  expect(isClipped({ ...base, command: { text: 'ls' } })).toBe(false)
})

it('offers the options that Allow and Deny do not cover', () => {
  const option = (id: string, allows: boolean, lasts: boolean) => ({ id, label: id, allows, lasts })
  const options = [
    option('always', true, true),
    option('once', true, false),
    option('no', false, false),
    option('abort', false, false),
  ]
  expect(extraOptions({ id: '1', type: 'tool', options }).map(({ id }) => id)).toEqual(['always', 'abort'])
  const always = [{ prefix: 'ls' }]
  expect(extraOptions({ id: '1', type: 'tool', options, always }).map(({ id }) => id)).toEqual(['abort'])
})
