<!-- @component The signed-out accounts that a listed session uses. An agent that nobody uses is not worth a word. -->
<script lang="ts">
  import { accountsOf, DEFAULT, keyOf, type Account } from '../accounts/accounts'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { checkLogins, signedOut } from '../accounts/logins'
  import SignedOut from '../accounts/SignedOut.svelte'
  import { overview } from './overview.svelte'

  const inUse = (machine: Machine, { agent, name }: Account) =>
    [...machine.sessions.byId.values()].some(
      ({ archived, spec }) => !archived && spec.agent === agent && (spec.account || DEFAULT) === name,
    )

  $effect(() => {
    for (const machine of overview.machines) checkLogins(machine)
  })
</script>

{#each overview.machines as machine (machine)}
  {#each accountsOf(machine).value?.accounts ?? [] as account (keyOf(account))}
    {#if signedOut(machine, account.agent, account.name) && inUse(machine, account)}
      <SignedOut {machine} agent={account.agent} account={account.name} />
    {/if}
  {/each}
{/each}
