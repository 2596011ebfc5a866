import { call } from '$lib/api/client'
import { perMachine } from '$lib/machine/resource.svelte'

export const comparisonsOf = perMachine((machine) =>
  machine.resource('digests', async () => (await call(machine.api.GET('/api/v1/comparisons'))).comparisons),
)
