import type { Machine } from '$lib/machine/machine.svelte'
import { machines } from '$lib/machine/machines.svelte'
import { stored } from '$lib/storage/stored.svelte'
import { arrange, entryOf, type Entry } from './arrange'
import { digestOf } from './digests'

export type Listed = Entry<Machine>

const toReview = ({ machine, session }: Listed) => !!digestOf(machine, session)?.unseen

/** The sessions of all machines, as Home shows them. */
class Overview {
  readonly filter = stored('machine-filter', '')
  readonly only = $derived(machines.several ? machines.get(this.filter.value) : undefined)
  readonly machines = $derived(this.only ? [this.only] : machines.all)

  readonly #all = $derived(
    machines.all.flatMap((machine) =>
      Array.from(machine.sessions.byId.values(), (session) => entryOf(machine, session)),
    ),
  )
  readonly #everywhere = $derived(arrange(this.#all, toReview))
  readonly sections = $derived(
    this.only
      ? arrange(
          this.#all.filter(({ machine }) => machine === this.only),
          toReview,
        )
      : this.#everywhere,
  )

  /** The filter never hides an ask. */
  readonly asking = $derived(this.#everywhere.asking)
  readonly asks = $derived(
    this.asking.flatMap((entry) =>
      entry.session.asks!.map((ask) => ({ ...entry, key: `${entry.key}/${ask.id}`, ask })),
    ),
  )

  readonly loaded = $derived(this.machines.some((machine) => machine.sessions.loaded))
  readonly empty = $derived(this.loaded && Object.values(this.sections).every((section) => section.length === 0))

  /** At the start, what needs you gets a frame to itself. The rest takes far longer to draw. */
  painted = $state(false)
  /** Where the reader was, for when Back returns to Home. */
  scrolled = 0
  expanded = $state<Record<string, boolean>>({})
}

export const overview = new Overview()
