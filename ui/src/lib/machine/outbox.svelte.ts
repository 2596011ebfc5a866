import { Failure, newKey, problemOf } from '../api/client'
import type { Attachment, Problem, Schemas } from '../api/types'
import { local } from '../storage/local'

export interface Outgoing {
  /** Its idempotency key, which makes every delivery after the first do nothing. */
  key: string
  order: number
  text: string
  attachments: Attachment[]
  /** Where it goes: an existing session, or one to create. */
  session?: string
  create?: Schemas['NewSession']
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
  #flushing = false
  #timer?: ReturnType<typeof setTimeout>

  constructor(
    private prefix: string,
    private deliver: (entry: Outgoing) => Promise<unknown>,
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

  send(session: string, prompt: { text: string; attachments?: Attachment[] }, key = newKey()) {
    this.#add({ key, session, text: prompt.text, attachments: prompt.attachments ?? [] })
  }

  /** Creates a session once the machine is back. Pass the key of an attempt that may have got through. */
  start({ prompt = '', ...create }: Schemas['NewSession'], key: string) {
    this.#add({ key, create, text: prompt, attachments: [] })
  }

  retry(key: string) {
    const entry = this.#find(key)
    if (entry) this.#put(key, { ...entry, problem: undefined })
    void this.flush()
  }

  discard(key: string) {
    this.#put(key, undefined)
  }

  reload() {
    const saved = local.keys(this.prefix).flatMap((key) => local.get<Outgoing>(key) ?? [])
    this.entries = [...saved, ...this.#unsaved].sort((a, b) => a.order - b.order)
  }

  async flush() {
    if (this.#flushing) return
    this.#flushing = true
    clearTimeout(this.#timer)
    for (let entry; this.online() && (entry = this.entries.find(({ problem }) => !problem));) {
      if (!entry.tried) this.#put(entry.key, { ...entry, tried: true })
      try {
        await this.deliver(entry)
        this.discard(entry.key)
      } catch (error) {
        if (error instanceof Failure && error.passing) {
          this.#timer = setTimeout(() => this.flush(), retryEvery)
          break
        }
        if (this.#find(entry.key)) this.#put(entry.key, { ...entry, tried: false, problem: problemOf(error) })
      }
    }
    this.#flushing = false
  }

  #find(key: string) {
    return this.entries.find((entry) => entry.key === key)
  }

  #add(entry: Omit<Outgoing, 'order'>) {
    this.#put(entry.key, { ...entry, order: (this.entries.at(-1)?.order ?? 0) + 1 })
    void this.flush()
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
