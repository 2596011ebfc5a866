<!-- @component The output of the step that runs, or of the last if it failed, with what to do about that. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { untrack } from 'svelte'
  import { stop } from '../commands/api'
  import { Feed } from '../commands/feed.svelte'
  import Lines from '../commands/Lines.svelte'
  import type { Shipping } from './shipping.svelte'

  const { shipping }: { shipping: Shipping } = $props()

  const run = $derived(shipping.status?.run)
  const command = $derived(run?.command)
  const address = $derived(command ? { machine: shipping.machine, id: shipping.id, command } : undefined)
  const feed = $derived(address && new Feed(address, 'end'))
  const problem = $derived(shipping.task.problem ?? run?.problem)

  $effect(() => {
    const current = feed
    return current && untrack(() => current.follow())
  })
</script>

{#if feed?.lines.length}<div><Lines lines={feed.lines} whole={false} /></div>{/if}
{#if problem}
  <ProblemNote {problem} />
{:else if address && !run?.done}
  <Button variant="ghost" aria-label="Stop this step" onclick={() => attempt(() => stop(address))}>Stop</Button>
{/if}

<style>
  div {
    flex: none;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  div > :global(.output) {
    max-height: 6.5rem;
    border: 0;
  }
</style>
