import { expect, it } from 'vitest'
import type { Session } from '../wire'
import { remedies } from './remedies'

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
