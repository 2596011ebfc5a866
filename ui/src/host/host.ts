import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import type { Resource } from '$lib/machine/resource.svelte'

const resources = new WeakMap<Machine, Resource<Schemas['Host']>>()

export function hostOf(machine: Machine) {
  let resource = resources.get(machine)
  if (!resource) {
    resource = machine.resource('host', () => call(machine.api.GET('/api/v1/host')))
    resources.set(machine, resource)
  }
  return resource
}

export const hostPath = (machine: Machine) => `/app/m/${encodeURIComponent(machine.key)}/host`
