import { call, Failure } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import { draftOf } from '$lib/machine/draft'
import type { Machine } from '$lib/machine/machine.svelte'
import { machines } from '$lib/machine/machines.svelte'
import { sessionPath } from '$lib/paths'
import { router } from '$lib/router.svelte'
import { roster } from '../fleet/roster.svelte'

interface Place {
  machine: Machine
  id: string
}

/** A machine's stable node id, by which the others know it. */
export const nodeOf = (machine: Machine) =>
  roster.value.find(({ id }) => machines.get(id) === machine)?.id ?? machine.key

/** Words the answer of a perch that lacks a route. */
export function tooOld(machine: Machine) {
  return (error: unknown): never => {
    if (!(error instanceof Failure) || error.problem.code !== 'no_such_route') throw error
    throw new Failure({
      code: 'too_old',
      detail: `The perch on ${machine.name} is too old for this.`,
      remedy: 'Update it first.',
    })
  }
}

/** Where a session is by now, as far as the machines that it has passed through say. */
export async function whereIs(
  { id: node, session }: Pick<Schemas['Whereabouts'], 'id' | 'session'>,
  hops = 8,
): Promise<Place | undefined> {
  const machine = machines.get(node)
  if (!machine || hops === 0) return undefined
  const state = await call(machine.api.GET('/api/v1/sessions/{id}', { params: { path: { id: session } } }))
  if (!state.moved_to) return { machine, id: session }
  return whereIs(state.moved_to, hops - 1)
}

/** Opens a session at its new place, with what was being written in it. */
export function follow(from: Machine, id: string, to: Place) {
  if (router.path !== sessionPath(from, id) || (to.machine === from && to.id === id)) return
  const draft = draftOf(from, id)
  if (!draft.empty) {
    draftOf(to.machine, to.id).restore([draft.content])
    draft.clear()
  }
  router.go(sessionPath(to.machine, to.id), { replace: true })
}
