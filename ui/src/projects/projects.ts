import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { perKey, perMachine, Resource } from '$lib/machine/resource.svelte'

export type Project = Schemas['ProjectDetails']

export const projectsOf = perMachine((machine) =>
  machine.resource('projects', () => call(machine.api.GET('/api/v1/projects'))),
)

/** The project of a folder. Its last settings are there offline. */
export const projectAt = perKey((machine, dir) => {
  const load = () => call(machine.api.GET('/api/v1/project', { params: { query: { dir } } }))
  return new Resource(load, (refresh) => machine.onChanged('projects', refresh), `project:${machine.key}:${dir}`)
})

export async function changeProject(machine: Machine, dir: string, body: Schemas['ProjectChanges']) {
  const project = await call(machine.api.PATCH('/api/v1/project', { params: { query: { dir } }, body }))
  const resource = projectAt(machine, dir)
  resource.set({ suggested: resource.value?.suggested ?? {}, ...project })
  return project
}

/** The launcher, set to a project. `from` names a branch, a pull request or an issue. */
export const launchPath = (machine: Machine, dir: string, from: Record<string, string> = {}) =>
  `/app/new?${new URLSearchParams({ machine: machine.key, dir, ...from })}`
