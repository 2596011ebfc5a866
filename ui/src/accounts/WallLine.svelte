<!-- @component What a session whose quota is spent will do, in a line of a list. -->
<script lang="ts">
  import type { Slots } from '$lib/features/feature'
  import { moment } from '$lib/local-times'
  import { clock } from '$lib/time.svelte'
  import { wallOf } from './wall'

  const { machine, session }: Slots['pauseLine'] = $props()
  const { name, ready, resets, plan } = $derived(wallOf(machine, session, clock.now))
</script>

{#if plan && plan.account !== name}
  Moving to {plan.account}
{:else if plan}
  Goes on by itself at {moment(plan.at, clock.now)}
{:else if resets}
  Quota spent until {moment(resets, clock.now)}
{:else}
  {ready ? 'Ready to go on' : 'Quota spent'}
{/if}
