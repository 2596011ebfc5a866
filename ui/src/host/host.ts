import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import { perMachine } from '$lib/machine/resource.svelte'

export const hostOf = perMachine((machine) => machine.resource('host', () => call(machine.api.GET('/api/v1/host'))))

export const hostPath = (machine: Machine) => `/app/m/${encodeURIComponent(machine.key)}/host`
