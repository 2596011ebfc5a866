<!-- One line that says what the agent is doing now. -->
<script lang="ts">
  import { clock, duration } from '$lib/time.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import Fold from '../Fold.svelte'
  import Revealed from '../tools/Revealed.svelte'
  import type { Session } from '../wire'
  import type { Log } from './log.svelte'

  const { session, log }: { session: Session; log: Log } = $props()

  const turn = $derived(session.turn?.outcome ? undefined : session.turn)
  const thought = $derived(log.open.find((message) => message.thinking))
  const elapsed = $derived(turn ? clock.now - Date.parse(turn.started_at) : 0)
  const doing = $derived.by(() => {
    if (!turn) return session.process === 'running' ? 'Sending' : 'Starting the agent'
    if (thought) return 'Thinking'
    return log.open.length ? 'Writing' : turn.step || 'Working'
  })
</script>

{#snippet head()}
  <Spinner />
  <span class="truncate"><Revealed text={doing} /></span>
  {#if elapsed >= 1000}<span class="elapsed">{duration(elapsed)}</span>{/if}
{/snippet}

<div role="group" aria-label="Activity">
  {#if thought}
    <Fold {head}><p>{thought.text}</p></Fold>
  {:else}
    <div class="line">{@render head()}</div>
  {/if}
</div>

<style>
  .line {
    display: flex;
    align-items: center;
    gap: var(--s2);
    min-height: var(--tap);
    color: var(--text-2);
    font-size: var(--text-s);
  }
  .elapsed {
    flex: none;
    color: var(--text-3);
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
  }
  p {
    margin: 0 0 0 7px;
    padding-left: var(--s3);
    border-left: 2px solid var(--line);
    color: var(--text-2);
    font-size: var(--text-s);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
