import { untrack } from 'svelte'
import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import { local } from '$lib/storage/local'
import { accountsOf, accountsPath, choicesOf, DEFAULT } from './accounts'

// A check starts each agent's program, so it is not made on every visit.
const checkEvery = 10 * 60_000

/** Reports whether the last check found no login. An account that cannot be checked is not signed out. */
export function signedOut(machine: Machine, agent: string, account = DEFAULT) {
  const found = choicesOf(machine, agent).find(({ name }) => name === account)
  return found?.signed_in === false && !found.problem
}

export const signInPath = (machine: Machine, agent: string, account = DEFAULT) =>
  `${accountsPath(machine)}?${new URLSearchParams({ 'sign-in': `${agent}/${account}` })}`

/** Has the machine check its logins once it is in reach, unless it has lately. Call it in an effect. */
export function checkLogins(machine: Machine, { now = false } = {}) {
  const key = `logins-checked:${machine.key}`
  if (!machine.online || (!now && Date.now() - (local.get<number>(key) ?? 0) < checkEvery)) return
  local.set(key, Date.now())
  untrack(() => call(machine.api.POST('/api/v1/accounts/check'))).then(
    () => accountsOf(machine).refresh(),
    () => local.set(key, undefined),
  )
}
