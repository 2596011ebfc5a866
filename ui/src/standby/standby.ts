import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { machines } from '$lib/machine/machines.svelte'
import { perMachine } from '$lib/machine/resource.svelte'
import { ago } from '$lib/time.svelte'

export const standbyOf = perMachine((machine) =>
  machine.resource('standby', () => call(machine.api.GET('/api/v1/standby'))),
)

/** What a machine keeps for others. */
export const shelfOf = perMachine((machine) =>
  machine.resource('copies', () => call(machine.api.GET('/api/v1/copies'))),
)

/** The copies on every machine that is on, each with its keeper and the machine that it is of. */
export const allCopies = () =>
  machines.all
    .filter(({ online }) => online)
    .flatMap((keeper) =>
      (shelfOf(keeper).value?.copies ?? []).map((copy) => ({ keeper, copy, of: machines.get(copy.machine.id) })),
    )

export const standbyPath = ({ key }: Machine) => `/app/m/${encodeURIComponent(key)}/standby`

export const copyPath = ({ key }: Machine, id: string) =>
  `/app/m/${encodeURIComponent(key)}/copies/${encodeURIComponent(id)}`

export function freshness(copy: Schemas['Freshness'] | undefined): string {
  if (copy?.dropped) return 'Dropped, to make room for newer ones'
  if (copy?.no_room) return copy.at ? `No room for its news. It has turn ${copy.turn}` : 'No room for it'
  if (!copy?.at) return 'Not copied yet'
  return `${copy.current ? 'Up to date' : 'Behind'}: through turn ${copy.turn}, ${ago(copy.at)}`
}
