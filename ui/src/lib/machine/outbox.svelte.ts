import { Failure, newKey, problemOf } from '../api/client'
import type { Problem, Schemas } from '../api/types'
import { forgetFiles } from '../storage/files'
import { local } from '../storage/local'
import type { Courier } from './courier'
import { notUploaded, type Content } from './draft'

export interface Outgoing extends Content {
  /** Its idempotency key, which makes every delivery after the first do nothing. */
  key: string
  order: number
  /** Where it goes: an existing session, or one to create. */
  session?: string
  create?: Schemas['NewSession']
  /** It quotes files or output, which not every guest may see. */
  quotes?: boolean
  /** An attempt went unanswered, so the machine may have it. */
  tried?: boolean
  /** Why the machine refused it. It then waits for a retry or a discard. */
  problem?: Problem
}

const retryEvery = 3000

/** Prompts that the machine has not confirmed. Each is stored under its own key, so tabs cannot overwrite each other. */
export class Outbox {
  entries = $state.raw<Outgoing[]>([])
  #unsaved: Outgoing[] = []
  #busy: Record<string, boolean> = {}
  #timer?: ReturnType<typeof setTimeout>

  constructor(
    private prefix: string,
    private courier: Pick<Courier, 'prepare' | 'deliver'>,
    private online: () => boolean,
  ) {
    this.reload()
  }

  /** Storage is full or forbidden, so a reload would lose something. */
  get fragile() {
    return this.#unsaved.length > 0
  }

  of(session: string) {
    return this.entries.filter((entry) => entry.session === session)
  }

  /** The prompt waits for any of its files that are not uploaded yet. */
  send(session: string, { text, attachments, files }: Content, key = newKey()) {
    this.add({ key, session, text, attachments, files })
  }

  /** For a session to create, pass the key of an attempt that may have got through. */
  add(entry: Omit<Outgoing, 'order'>) {
    this.#put(entry.key, { ...entry, order: (this.entries.at(-1)?.order ?? 0) + 1 })
    this.flush()
  }

  /** Keeps a draft that has nowhere to go. All tabs give it the same key. */
  strand(session: string, content: Content, problem: Problem) {
    this.add({ ...content, key: `draft-${session}`, session, problem })
  }

  retry(key: string) {
    const entry = this.#find(key)
    if (entry) this.#put(key, { ...entry, problem: undefined })
    this.flush()
  }

  discard(key: string) {
    this.#put(key, undefined)
  }

  reload() {
    const saved = local.keys(this.prefix).flatMap((key) => local.get<Outgoing>(key) ?? [])
    this.entries = [...saved, ...this.#unsaved].sort((a, b) => a.order - b.order)
  }

  /** Each session's prompts go in order, and none waits for another session's. */
  flush() {
    clearTimeout(this.#timer)
    for (const { session } of this.entries) void this.#drain(session)
  }

  async #drain(session: string | undefined) {
    const lane = session ?? 'new'
    if (this.#busy[lane]) return
    this.#busy[lane] = true
    const next = () => this.entries.find((entry) => entry.session === session && !entry.problem)
    for (let entry; this.online() && (entry = next());) {
      try {
        await (notUploaded(entry).length > 0 ? this.#prepare(entry) : this.#deliver(entry))
      } catch (error) {
        if (error instanceof Failure && error.passing) {
          this.#timer = setTimeout(() => this.flush(), retryEvery)
          break
        }
        if (this.#find(entry.key)) this.#put(entry.key, { ...entry, tried: false, problem: problemOf(error) })
      }
    }
    this.#busy[lane] = false
  }

  async #prepare(entry: Outgoing) {
    const ready = await this.courier.prepare(entry)
    // It may have been taken back while its files were on their way.
    if (this.#find(entry.key)) this.#put(entry.key, ready)
    if (entry.create) void this.#drain(ready.session)
  }

  async #deliver(entry: Outgoing) {
    if (!entry.tried) this.#put(entry.key, { ...entry, tried: true })
    await this.courier.deliver(entry)
    if (this.#find(entry.key)) forgetFiles(entry.files)
    this.discard(entry.key)
  }

  #find(key: string) {
    return this.entries.find((entry) => entry.key === key)
  }

  #put(key: string, entry: Outgoing | undefined) {
    this.#unsaved = this.#unsaved.filter((other) => other.key !== key)
    if (!local.set(this.prefix + key, entry) && entry) {
      local.set(this.prefix + key, undefined)
      this.#unsaved.push(entry)
    }
    this.reload()
  }
}
