import type { Mode, Session } from '../api/types'

export const modes: Record<Mode, { label: string; hint: string }> = {
  ask: { label: 'Ask', hint: 'Asks before edits and commands' },
  accept_edits: { label: 'Accept edits', hint: 'Edits its own folders, asks before commands' },
  plan: { label: 'Plan', hint: 'Proposes a plan before any change' },
  auto: { label: 'Auto', hint: 'The agent decides when to ask' },
  contained: { label: 'Contained', hint: 'Never asks, and cannot leave its checkout' },
  yolo: { label: 'Yolo', hint: 'Runs everything without asking' },
}

export function titleOf(session: Pick<Session, 'title'>) {
  return session.title || 'New session'
}

export function baseName(path: string) {
  return path.split('/').findLast(Boolean) ?? path
}

/** The name of a session's workspace, repository or folder. */
export function projectOf(session: Session) {
  return session.workspace || baseName(session.repository || session.spec.dir)
}

/** The folder of a session's project: for one in a worktree of perch's, the same folder in the main checkout. */
export function folderOf({ repository, spec: { dir } }: Session) {
  const below = /\/worktrees\/[0-9a-f]{8}\/[^/]+(.*)$/.exec(dir)?.[1]
  return repository && below !== undefined ? repository + below : dir
}

export type Standing = 'asking' | 'working' | 'trouble' | 'waiting' | 'unread' | 'idle'

/** The one thing to know about a session at a glance. */
export function standingOf(session: Session): Standing {
  if (session.status === 'asking' || session.status === 'working') return session.status
  if (session.pauses?.some((pause) => pause.owner === 'trouble')) return 'trouble'
  if (session.status === 'waiting') return 'waiting'
  return session.unread ? 'unread' : 'idle'
}

export const standings: Record<Standing, string> = {
  asking: 'Needs you',
  working: 'Working',
  trouble: 'Stopped by a problem',
  waiting: 'Waiting',
  unread: 'Unread',
  idle: 'Idle',
}
