import { SvelteMap, SvelteSet } from 'svelte/reactivity'
import type { Session, SessionsFrame } from '../api/types'
import { cache } from '../storage/cache'
import { local } from '../storage/local'
import type { Cursor } from './feeds'

interface Snapshot {
  epoch: string
  at: number
  sessions: Session[]
}

/** A machine's sessions, each in the newest state that a list, a feed or a reply has shown. */
export class Sessions {
  readonly byId = new SvelteMap<string, Session>()
  readonly deleted = new SvelteSet<string>()
  /** The list is known, from the machine or from the last visit. */
  loaded = $state(false)
  epoch = $state('')
  /** When the list was last known to be current. */
  currentAt = $state(0)
  cursor?: Cursor
  /** Settles when the last visit's list has been looked for. */
  recalled?: Promise<unknown>
  #saving?: ReturnType<typeof setTimeout>

  constructor(
    private machine: string,
    private onremove: (id: string) => void,
  ) {}

  /**
   * Shows something before the socket does: the last visit's list, or else a first page. That page comes over the
   * connection that brought the app, three round trips ahead of a new socket.
   */
  async restore(firstPage: () => Promise<{ sessions: Session[] }>) {
    const reading = cache.get<Snapshot>(`sessions:${this.machine}`)
    this.recalled = reading
    const snapshot = await reading
    const known = snapshot ?? (await firstPage().catch(() => undefined))
    if (!known || this.loaded || (snapshot && this.epoch && this.epoch !== snapshot.epoch)) return
    if (snapshot) this.epoch = snapshot.epoch
    this.currentAt = snapshot?.at ?? Date.now()
    for (const session of known.sessions) this.put(session)
    this.loaded = true
  }

  /** After a restore of the database, numbers that were seen before mean nothing. */
  enter(epoch: string) {
    if (this.epoch && this.epoch !== epoch) {
      this.byId.clear()
      this.deleted.clear()
      this.loaded = false
    }
    this.epoch = epoch
  }

  update(frame: SessionsFrame, isOpen: (id: string) => boolean) {
    const sessions = frame.sessions ?? []
    if (frame.reset) {
      const listed = Object.fromEntries(sessions.map((session) => [session.id, true]))
      for (const id of this.byId.keys()) {
        if (listed[id] || isOpen(id)) continue
        // It may have been deleted while the app was closed, and nothing else would say so.
        this.byId.delete(id)
        void cache.delete(`transcript:${this.machine}:${id}`)
      }
    }
    for (const session of sessions) this.put(session)
    for (const id of frame.deleted ?? []) this.remove(id)
    this.cursor = { epoch: this.epoch, after: frame.cursor }
    this.loaded = true
    this.confirm()
  }

  confirm() {
    this.currentAt = Date.now()
    this.#saving ??= setTimeout(() => this.save(), 500)
  }

  put(session: Session) {
    if (!this.deleted.has(session.id) && session.seq > (this.byId.get(session.id)?.seq ?? 0)) {
      this.byId.set(session.id, session)
    }
  }

  remove(id: string) {
    this.deleted.add(id)
    this.byId.delete(id)
    this.onremove(id)
    local.set(`answers:${this.machine}:${id}`, undefined)
    void cache.delete(`transcript:${this.machine}:${id}`)
  }

  save() {
    clearTimeout(this.#saving)
    this.#saving = undefined
    if (!this.cursor) return
    const snapshot: Snapshot = { epoch: this.epoch, at: this.currentAt, sessions: [...this.byId.values()] }
    void cache.set(`sessions:${this.machine}`, snapshot)
  }
}
