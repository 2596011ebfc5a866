<!-- @component The ways on for a session whose quota is spent. -->
<script lang="ts">
  import Hourglass from '@lucide/svelte/icons/hourglass'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Slots } from '$lib/features/feature'
  import { clock, duration } from '$lib/time.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { accountsOf, accountsPath, choicesOf, DEFAULT } from './accounts'
  import { moment, usable } from './quota'

  const { machine, session }: Slots['aboveComposer'] = $props()
  const name = $derived(session.spec.account ?? DEFAULT)
  const choices = $derived(choicesOf(machine, session.spec.agent))
  const own = $derived(choices.find((account) => account.name === name))
  const open = $derived(choices.filter((account) => usable(account, clock.now)))
  const resets = $derived(own && !open.includes(own) ? own.quota?.resets_at : undefined)
  const plan = $derived(accountsOf(machine).value?.plans.find((plan) => plan.session === session.id))
  const left = (time: string) => duration(Date.parse(time) - clock.now)

  const choose = (body: Schemas['WallChoice']) =>
    attempt(() => call(machine.api.POST('/api/v1/sessions/{id}/wall', { params: { path: { id: session.id } }, body })))
</script>

<Banner tone="attention" icon={Hourglass}>
  <!-- A countdown is not read out each second. -->
  {#if plan && plan.account !== name}
    Moving to <b>{plan.account}</b> <span aria-hidden="true">in {left(plan.at)}</span>
  {:else if plan}
    It goes on by itself at <b>{moment(plan.at, clock.now)}</b><span aria-hidden="true">, in {left(plan.at)}</span>.
  {:else if resets}
    The quota resets at <b>{moment(resets, clock.now)}</b><span aria-hidden="true">, in {left(resets)}</span>.
  {:else if own && open.includes(own)}
    Ready to go on with <b>{name}</b>.
  {:else}
    It is not known when the quota resets.
  {/if}
  {#snippet actions()}
    {#if plan}
      <Button onclick={() => choose({ action: 'cancel' })}>Cancel</Button>
    {:else if resets}
      <Button onclick={() => choose({ action: 'wait' })}>Continue then</Button>
    {/if}
    {#each open as { name: account } (account)}
      <Button onclick={() => choose({ action: 'move', account })}>Continue on {account}</Button>
    {:else}
      <Button variant="ghost" href={accountsPath(machine)}>Add an account</Button>
    {/each}
  {/snippet}
</Banner>
