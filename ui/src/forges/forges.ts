import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import { perMachine } from '$lib/machine/resource.svelte'

export const forgesOf = perMachine((machine) =>
  machine.resource('forges', () => call(machine.api.GET('/api/v1/forges'))),
)

export const forgesPath = (machine: Machine) => `/app/m/${encodeURIComponent(machine.key)}/forges`
