import type { Pause, Problem, ResumeAction, Session } from '../wire'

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
  if (pause.code === 'arrived' || pause.code === 'forked') return [['queue', 'Run the queue']]
  if (pause.code === 'edit_abandoned') return [['queue', 'Send it as it is']]
  const queued = !!session.queue?.length
  const cut = session.turn?.outcome === 'interrupted'
  if (!fromTurn(session, pause)) return [['queue', queued ? 'Try again' : 'Dismiss']]
  const ways: [ResumeAction, string][] = [
    ['continue', 'Continue'],
    ['retry', cut ? 'Send again' : 'Try again'],
  ]
  return [
    ...(cut || pause.code === 'hook_stopped' ? ways : ways.reverse()),
    ['queue', queued ? 'Skip to the queue' : 'Dismiss'],
  ]
}

/** Reports whether the conversation has outgrown the model's window. Agents pass on their vendor's words for that. */
export function overflowed({ code, detail }: Problem): boolean {
  const words = /prompt is too long|context[ _](window|length)|maximum prompt length/i
  return ['model_failed', 'agent_failed'].includes(code) && words.test(detail)
}

const HEADLINES: Record<string, string> = {
  quota_spent: 'The quota is spent',
  model_spent: 'This model’s quota is spent',
  hook_stopped: 'A hook stopped the turn',
  rate_limited: 'Too many requests',
  signed_out: 'The agent is signed out',
  resume_failed: 'It cannot be resumed',
  edit_abandoned: 'An edit was left open',
  bad_folder: 'The folder is gone',
  agent_missing: 'The agent is missing',
  arrived: 'The queue is waiting',
  forked: 'It has gone on in two places',
}

/** A pause in the few words that fit its folded line. */
export function headline(session: Pick<Session, 'turn'>, pause: Pause): string {
  if (pause.owner !== 'trouble') return { moving: 'Moving', moved: 'Moved' }[pause.code] ?? 'Waiting'
  if (overflowed(pause)) return 'The conversation is too long'
  const turn = session.turn?.outcome === 'interrupted' ? 'The turn was interrupted' : 'The turn failed'
  return HEADLINES[pause.code] ?? (fromTurn(session, pause) ? turn : 'Stopped by a problem')
}
