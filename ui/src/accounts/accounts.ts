import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { detached, type Resource } from '$lib/machine/resource.svelte'

export type Account = Schemas['Account']

export const DEFAULT = 'default'

const resources = new WeakMap<Machine, Resource<Schemas['Accounts']>>()

/** A machine's accounts. They are never kept on the device, since they may hold a sign-in's code. */
export function accountsOf(machine: Machine) {
  let resource = resources.get(machine)
  if (!resource) {
    resource = detached(() => machine.resource('accounts', () => call(machine.api.GET('/api/v1/accounts'))))
    resources.set(machine, resource)
  }
  return resource
}

/** The accounts that a session of the agent can have. */
export function choicesOf(machine: Machine, agent: string) {
  return (accountsOf(machine).value?.accounts ?? []).filter((account) => account.agent === agent && !account.pending)
}

export function agentTitle(machine: Machine, agent: string) {
  return machine.agents.value?.find(({ name }) => name === agent)?.title ?? agent
}

export const keyOf = ({ agent, name }: Account) => `${agent}/${name}`

export const routeOf = ({ agent, name }: Account) => ({ params: { path: { agent, name } } })

export const accountsPath = (machine: Machine) => `/app/m/${encodeURIComponent(machine.key)}/accounts`
