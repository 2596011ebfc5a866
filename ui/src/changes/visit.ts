import type { Session } from '$lib/api/types'
import { local } from '$lib/storage/local'

const KEY = 'changes-visit'
const SHORT_BREAK_MS = 5 * 60_000

interface Visit {
  to: string
  left: number
  /** All has been marked as seen since it began. */
  caughtUp?: boolean
}

export const nameOf = ({ id, turn }: Session) => `${id} ${turn?.number} ${turn?.outcome}`

/** The visit that a return to Changes goes on with. A short break with no new turn is not a new look. */
export function visitTo(session: Session): Visit | undefined {
  const visit = local.get<Visit>(KEY)
  return visit?.to === nameOf(session) && Date.now() - visit.left < SHORT_BREAK_MS ? visit : undefined
}

export function leave(session: Session, caughtUp: boolean) {
  local.set(KEY, { to: nameOf(session), left: Date.now(), caughtUp } satisfies Visit)
}
