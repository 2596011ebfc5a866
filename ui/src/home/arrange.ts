import type { Session } from '$lib/api/types'
import { baseName } from '$lib/session/labels'

export interface Entry<M = { key: string }> {
  key: string
  machine: M
  session: Session
  active: number
}

export interface Project<M> {
  key: string
  name: string
  entries: Entry<M>[]
}

const entries = new WeakMap<Session, Entry<unknown>>()

/** The same state gives the same entry, so a change redraws one row. */
export function entryOf<M extends { key: string }>(machine: M, session: Session) {
  if (!entries.has(session)) {
    const active = Date.parse(session.active_at)
    entries.set(session, { key: `${machine.key}/${session.id}`, machine, session, active })
  }
  return entries.get(session) as Entry<M>
}

/** Sorts sessions into Home's sections. New asks and new work go last, so that nothing moves under a thumb. */
export function arrange<M extends { key: string }>(
  all: Entry<M>[],
  toReview: (entry: Entry<M>) => boolean = () => false,
) {
  const asking: Entry<M>[] = []
  const working: Entry<M>[] = []
  const review: Entry<M>[] = []
  const pinned: Entry<M>[] = []
  const rest: Entry<M>[] = []
  for (const entry of all.toSorted((a, b) => b.active - a.active)) {
    const { session } = entry
    if (session.asks?.length) asking.push(entry)
    else if (session.status === 'working') working.push(entry)
    else if (!session.archived) (toReview(entry) ? review : session.pinned ? pinned : rest).push(entry)
  }
  const started = ({ session }: Entry<M>) => Date.parse(runningSince(session))
  working.sort((a, b) => started(a) - started(b))
  return { asking: asking.reverse(), working, review, pinned, projects: group(rest) }
}

export function runningSince({ turn, active_at }: Session) {
  return turn && !turn.outcome ? turn.started_at : active_at
}

/** A repository has one heading on all machines, unless one machine has two of that name. */
function group<M extends { key: string }>(all: Entry<M>[]): Project<M>[] {
  const rootOf = ({ session }: Entry<M>) => session.repository || session.spec.dir
  const seen = new Map<string, string>()
  const ambiguous = new Set<string>()
  for (const entry of all.filter(({ session }) => !session.workspace)) {
    const name = baseName(rootOf(entry))
    const key = `${entry.machine.key}/${name}`
    if ((seen.get(key) ?? rootOf(entry)) !== rootOf(entry)) ambiguous.add(name)
    seen.set(key, rootOf(entry))
  }

  const projects = new Map<string, Project<M>>()
  for (const entry of all) {
    const root = rootOf(entry)
    const long = ambiguous.has(baseName(root))
    const name = entry.session.workspace || (long ? root.split('/').slice(-2).join('/') : baseName(root))
    const key = name.toLowerCase()
    if (!projects.has(key)) projects.set(key, { key, name, entries: [] })
    projects.get(key)!.entries.push(entry)
  }
  return [...projects.values()]
}
