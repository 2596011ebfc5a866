import type { Problem, ResumeAction, Session } from '../wire'

/** Reports whether a pause is the last turn's own trouble, and not that of a later launch. */
export function fromTurn({ turn }: Pick<Session, 'turn'>, pause: Problem): boolean {
  return turn?.problem?.code === pause.code && turn.problem.detail === pause.detail
}

/** The ways to go on after trouble, the likeliest first. */
export function remedies(session: Pick<Session, 'turn' | 'queue'>, pause: Problem): [ResumeAction, label: string][] {
  if (pause.code === 'resume_failed') {
    return [
      ['fresh', 'Start a new conversation'],
      [fromTurn(session, pause) ? 'retry' : 'queue', 'Try again'],
    ]
  }
  const queued = !!session.queue?.length
  const cut = session.turn?.outcome === 'interrupted'
  if (!fromTurn(session, pause)) return [['queue', queued ? 'Try again' : 'Dismiss']]
  const ways: [ResumeAction, string][] = [
    ['continue', 'Continue'],
    ['retry', cut ? 'Send again' : 'Try again'],
  ]
  return [...(cut ? ways : ways.reverse()), ['queue', queued ? 'Skip to the queue' : 'Dismiss']]
}
