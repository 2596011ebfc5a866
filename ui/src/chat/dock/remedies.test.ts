import { expect, it } from 'vitest'
import type { Session } from '../wire'
import { overflowed, remedies } from './remedies'

const died = { code: 'agent_exited', detail: 'It died.' }
const missing = { code: 'agent_missing', detail: 'It is not installed.' }
const forgot = { code: 'resume_failed', detail: 'No such conversation.' }
const turn = (outcome: string, problem: object) => ({ outcome, problem }) as Session['turn']

it.each([
  ['an interrupted turn', turn('interrupted', died), died, ['continue', 'retry', 'queue']],
  ['a failed turn', turn('failed', died), died, ['retry', 'continue', 'queue']],
  ['a failed first launch', undefined, missing, ['queue']],
  [
    'a failed launch after an interruption, whose prompt is still queued',
    turn('interrupted', died),
    missing,
    ['queue'],
  ],
  ['a failed resume', turn('interrupted', died), forgot, ['fresh', 'queue']],
])('offers the ways on from %s', (_, turn, pause, actions) => {
  expect(remedies({ turn }, pause).map(([action]) => action)).toEqual(actions)
})

it.each([
  ['model_failed', 'Prompt is too long', true],
  ['model_failed', 'Codex ran out of room in the model’s context window.', true],
  ['agent_failed', 'This model’s maximum context length is 128000 tokens.', true],
  ['model_failed', 'Overloaded', false],
  ['agent_exited', 'It printed: context window', false],
])('knows whether %s, "%s" is a conversation that is too long', (code, detail, want) => {
  expect(overflowed({ code, detail })).toBe(want)
})
