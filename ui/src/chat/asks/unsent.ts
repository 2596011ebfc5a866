import { stored } from '$lib/storage/stored.svelte'
import type { Remote } from '../remote'
import type { Answer } from '../wire'

/** What has been chosen and typed for one question. */
export interface Form {
  chosen: string[]
  typed: string
}

interface Entered {
  reason?: string
  forms?: Form[]
  mode?: Answer['mode']
}

/** What is entered on an ask's card. It survives a reload, and is the same on Home and in the chat. */
export class Unsent {
  readonly #kept: { value: Record<string, Entered> | undefined }

  constructor(
    private readonly remote: Remote,
    private readonly ask: string,
  ) {
    this.#kept = stored<Record<string, Entered> | undefined>(`answers:${remote.machine.key}:${remote.id}`, undefined)
  }

  get value(): Entered {
    return this.#kept.value?.[this.ask] ?? {}
  }

  change(part: Entered): void {
    this.#kept.value = { ...this.#ofOthers(), [this.ask]: { ...this.value, ...part } }
  }

  clear(): void {
    const others = this.#ofOthers()
    this.#kept.value = Object.keys(others).length ? others : undefined
  }

  /** What was entered for an ask that has closed is left out. */
  #ofOthers(): Record<string, Entered> {
    const open = this.remote.machine.session(this.remote.id)?.asks ?? []
    const kept = Object.entries(this.#kept.value ?? {})
    return Object.fromEntries(kept.filter(([id]) => id !== this.ask && open.some((ask) => ask.id === id)))
  }
}
