<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import type { Snippet } from 'svelte'
  import CopyButton from '../CopyButton.svelte'
  import { duration, timeOfDay } from '../format'
  import { useSource, wholeText } from '../source'
  import type { TurnEnded } from '../wire'
  import type { TurnRecord } from './reducer'
  import TurnChanges from './TurnChanges.svelte'
  import TurnUsage from './TurnUsage.svelte'

  interface Props {
    ended: TurnEnded
    at: string
    record?: TurnRecord
    /** Its problem is on show elsewhere, with the ways to go on. */
    explained: boolean
    /** Loads the beginning of the turn. */
    complete: () => void
    children?: Snippet
  }
  const { ended, at, record, explained, complete, children }: Props = $props()

  const OUTCOMES = { completed: '', stopped: 'Stopped', failed: 'Failed', interrupted: 'Interrupted' }
  const source = useSource()
  const facts = $derived([timeOfDay(at), ended.duration_ms > 0 && duration(ended.duration_ms)].filter(Boolean))
  const measured = $derived(!!ended.usage?.length || ended.cost_usd !== undefined)
  let open = $state(false)

  function reply(): string | Promise<string> {
    const prose = record?.prose ?? []
    if (!prose.some(({ blob }) => blob)) return prose.map(({ text }) => text).join('\n\n')
    return Promise.all(prose.map((text) => wholeText(source, text))).then((texts) => texts.join('\n\n'))
  }
</script>

{#if ended.problem && !explained}<div class="problem"><ProblemNote problem={ended.problem} /></div>{/if}
{#if record}<TurnChanges {record} />{/if}
{#if !record?.whole}<Button variant="ghost" onclick={complete}>Load all of this turn and its changes</Button>{/if}
{#snippet line()}
  {#if OUTCOMES[ended.outcome]}<b class={ended.outcome}>{OUTCOMES[ended.outcome]}</b> ·{/if}
  {facts.join(' · ')}
{/snippet}

<div class="footer">
  <p>
    {#if measured}
      <button type="button" aria-expanded={open} onclick={() => (open = !open)}>
        {@render line()}
        <span class="sr-only">Tokens and cost</span>
        <ChevronRight size={14} aria-hidden="true" />
      </button>
    {:else}
      {@render line()}
    {/if}
  </p>
  {@render children?.()}
  {#if record?.prose.length}<CopyButton label="Copy reply" text={reply} />{/if}
</div>
{#if open}<TurnUsage {ended} />{/if}

<style>
  .problem {
    padding-top: var(--s2);
  }
  .footer {
    display: flex;
    align-items: center;
    min-height: var(--tap);
    margin-right: calc(-1 * var(--s3));
  }
  p {
    flex: 1;
    margin: 0;
    color: var(--text-3);
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
  }
  button {
    position: relative;
    display: flex;
    align-items: center;
    gap: var(--s1);
    min-height: var(--tap);
    text-align: start;
  }
  [aria-expanded='true'] :global(svg) {
    rotate: 90deg;
  }
  b {
    color: var(--danger);
    font-weight: 600;
  }
  .stopped {
    color: var(--text-2);
  }
</style>
