import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import type { Resource } from '$lib/machine/resource.svelte'
import type { Conversation } from './actions'

const PAGE = 50
const MOST = 1000
const RESCAN_MS = 5000

export interface Entry {
  machine: Machine
  conversation: Conversation
}

/** One machine's latest conversations from terminals. */
class Recent {
  readonly list: Resource<Schemas['Recent']>
  #limit = PAGE
  #scanned = 0

  constructor(machine: Machine) {
    this.list = machine.resource('history', () => {
      // A scan ends in a change, which must not ask for the next.
      const refresh = Date.now() - this.#scanned > RESCAN_MS && !this.list.value?.listing
      if (refresh) this.#scanned = Date.now()
      return call(machine.api.GET('/api/v1/history', { params: { query: { limit: this.#limit, refresh } } }))
    })
  }

  get hasMore() {
    return !!this.list.value?.next && this.#limit < MOST
  }

  more() {
    this.#limit = Math.min(MOST, 2 * this.#limit)
    return this.list.refresh()
  }
}

const known = new WeakMap<Machine, Recent>()

export function recentOf(machine: Machine): Recent {
  if (!known.has(machine)) known.set(machine, new Recent(machine))
  return known.get(machine)!
}

/** The conversations of some machines, the latest first. */
export function entriesOf(machines: Machine[]): Entry[] {
  const active = ({ conversation }: Entry) => Date.parse(conversation.active_at)
  return machines
    .flatMap((machine) =>
      (recentOf(machine).list.value?.conversations ?? []).map((c) => ({ machine, conversation: c })),
    )
    .sort((a, b) => active(b) - active(a))
}
