import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import { detached, type Resource } from '$lib/machine/resource.svelte'

const resources = new Map<string, Resource<unknown>>()

/** One resource for all the components that show it. */
function shared<T>(machine: Machine, topic: string, id: string, load: () => Promise<T>) {
  const key = `${machine.key} ${topic} ${id}`
  if (!resources.has(key))
    resources.set(
      key,
      detached(() => machine.resource(topic, load)),
    )
  return resources.get(key) as Resource<T>
}

export const worktreesOf = (machine: Machine) =>
  shared(machine, 'worktrees', '', () => call(machine.api.GET('/api/v1/worktrees')))

export const changesOf = (machine: Machine, id: string) =>
  shared(machine, 'changes', id, () =>
    call(machine.api.GET('/api/v1/sessions/{id}/changes', { params: { path: { id } } })),
  )

export const reviewPath = (machine: Machine, id: string) => `/app/m/${machine.key}/worktrees/${id}`
