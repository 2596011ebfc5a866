import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import { perKey, perMachine } from '$lib/machine/resource.svelte'

export const worktreesOf = perMachine((machine) =>
  machine.resource('worktrees', () => call(machine.api.GET('/api/v1/worktrees'))),
)

export const changesOf = perKey((machine, id) =>
  machine.resource('changes', () =>
    call(machine.api.GET('/api/v1/sessions/{id}/changes', { params: { path: { id } } })),
  ),
)

export const reviewPath = (machine: Machine, id: string) => `/app/m/${machine.key}/worktrees/${id}`
