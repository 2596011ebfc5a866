import { call } from '$lib/api/client'
import type { Schemas, Session } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { sessionPath } from '$lib/paths'
import { router } from '$lib/router.svelte'

export type Conversation = Schemas['Conversation']

export const readerPath = (machine: { key: string }, id: string) =>
  `/app/m/${encodeURIComponent(machine.key)}/history/${encodeURIComponent(id)}`

export const agentTitle = (machine: Machine, agent: string) =>
  machine.agents.value?.find(({ name }) => name === agent)?.title ?? agent

export const inConversation = (conversation: string) => ({ params: { path: { conversation } } })

/** Goes to the session that a command has made. */
export async function enter(machine: Machine, reply: Promise<{ session: Session }>, replace = false) {
  router.go(sessionPath(machine, (await reply).session.id), { replace })
}

export function forkSession(machine: Machine, id: string, turn?: number, agent?: string) {
  const request = { params: { path: { id } }, body: { turn, agent } }
  return enter(machine, call(machine.api.POST('/api/v1/sessions/{id}/fork', request)))
}

export function forkConversation(machine: Machine, id: string, turn?: number) {
  const request = { ...inConversation(id), body: { turn } }
  return enter(machine, call(machine.api.POST('/api/v1/history/{conversation}/fork', request)))
}
