import { call } from '$lib/api/client'
import type { Session } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { Task } from '$lib/ui/task.svelte'
import { entryOf } from './arrange'

/** One machine's archived or unarchived sessions, fetched a page at a time and kept current by its live list. */
export class Pages {
  readonly task = new Task()
  more = $state(true)
  #fetched = $state.raw<Session[]>([])
  #next?: string

  constructor(
    readonly machine: Machine,
    private archived: boolean,
  ) {}

  get entries() {
    const { byId, deleted } = this.machine.sessions
    const newest: Record<string, Session> = {}
    for (const session of [...this.#fetched, ...byId.values()]) {
      if (session.seq >= (newest[session.id]?.seq ?? 0)) newest[session.id] = session
    }
    return Object.values(newest)
      .filter((session) => session.archived === this.archived && !deleted.has(session.id))
      .map((session) => entryOf(this.machine, session))
  }

  load() {
    return this.task.run(async () => {
      const query = { archived: this.archived, after: this.#next, limit: this.archived ? 100 : 400 }
      const page = await call(this.machine.api.GET('/api/v1/sessions', { params: { query } }))
      this.#fetched = [...this.#fetched, ...page.sessions]
      this.#next = page.next
      this.more = !!page.next
    })
  }
}
