import { call } from '$lib/api/client'
import type { Session } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'

/** The agents that are installed on a machine, but for one. */
export const otherAgents = (machine: Machine, agent: string) =>
  (machine.agents.value ?? []).filter(({ name, problem }) => name !== agent && !problem)

/** With `goOn`, the new agent takes up a turn that was cut short. */
export function switchAgent(machine: Machine, { id }: Session, agent: string, goOn = false) {
  const request = { params: { path: { id } }, body: { agent, continue: goOn } }
  return call(machine.api.POST('/api/v1/sessions/{id}/switch', request))
}
