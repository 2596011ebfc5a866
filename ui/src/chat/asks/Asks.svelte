<!-- A session's open asks, one at a time. The others stay mounted, so that each keeps its place and its state. -->
<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import { router } from '$lib/router.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ChevronLeft from '@lucide/svelte/icons/chevron-left'
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import type { Session } from '../wire'
  import AskCard from './AskCard.svelte'

  const { machine, session }: { machine: Machine; session: Session } = $props()

  const asks = $derived(session.asks ?? [])
  const named = $derived(router.query.get('ask'))
  let chosen = $derived(named)
  const index = $derived(
    Math.max(
      0,
      asks.findIndex((ask) => ask.id === chosen),
    ),
  )

  const step = (by: number) => (chosen = asks.at((index + by) % asks.length)?.id ?? null)
</script>

{#snippet corner()}
  {#if asks.length > 1}
    <span class="pager">
      <IconButton icon={ChevronLeft} label="Previous ask" onclick={() => step(-1)} />
      {index + 1} of {asks.length}
      <IconButton icon={ChevronRight} label="Next ask" onclick={() => step(1)} />
    </span>
  {/if}
{/snippet}

<p class="sr-only" role="status">{asks.length ? `Waiting for your answer: ${asks.length}` : ''}</p>
{#each asks as ask, at (ask.id)}
  <div class={{ current: at === index }}><AskCard {machine} {session} {ask} {corner} /></div>
{/each}

<style>
  div {
    display: none;
  }
  .current {
    --ask-height: min(38rem, 68vh);
    display: flex;
    flex-direction: column;
    min-height: 0;
  }
  .pager {
    display: flex;
    flex: none;
    align-items: center;
    color: var(--text-2);
    font-size: var(--text-xs);
  }
</style>
