import type { Session } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { accountsOf, choicesOf, DEFAULT, type Account } from './accounts'
import { usable } from './quota'

/** Reports whether work on an account costs money by use. */
export const billed = ({ models, no_quota = '' }: Account) => !!models || no_quota.startsWith('Billed by use')

/** Where a session stands whose quota is spent. `ready` is its own account, once that can be used again. */
export function wallOf(machine: Machine, session: Session, now: number) {
  const name = session.spec.account ?? DEFAULT
  const choices = choicesOf(machine, session.spec.agent)
  const own = choices.find((account) => account.name === name)
  const ready = own && usable(own, now) ? own : undefined
  return {
    name,
    ready,
    others: choices.filter((account) => account !== own && usable(account, now)),
    resets: ready ? undefined : own?.quota?.resets_at,
    plan: accountsOf(machine).value?.plans.find((plan) => plan.session === session.id),
  }
}
