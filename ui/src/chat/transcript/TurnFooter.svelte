<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import type { Snippet } from 'svelte'
  import CopyButton from '../CopyButton.svelte'
  import { count, dollars, duration } from '../format'
  import { useSource, wholeText } from '../source'
  import type { TurnEnded } from '../wire'
  import type { TurnRecord } from './reducer'
  import { tokensOf } from './summary'
  import TurnChanges from './TurnChanges.svelte'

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
  const tokens = $derived(tokensOf(ended))
  const facts = $derived(
    [
      duration(ended.duration_ms),
      tokens.fresh > 0 && `${count(tokens.fresh)} new`,
      tokens.fresh + tokens.cached > 0 && `${count(tokens.cached)} cached`,
      ended.cost_usd !== undefined && dollars(ended.cost_usd),
    ].filter(Boolean),
  )

  function reply(): string | Promise<string> {
    const prose = record?.prose ?? []
    if (!prose.some(({ blob }) => blob)) return prose.map(({ text }) => text).join('\n\n')
    return Promise.all(prose.map((text) => wholeText(source, text))).then((texts) => texts.join('\n\n'))
  }
</script>

{#if ended.problem && !explained}<div class="problem"><ProblemNote problem={ended.problem} /></div>{/if}
{#if record}<TurnChanges {record} />{/if}
{#if !record?.whole}<Button variant="ghost" onclick={complete}>Load all of this turn and its changes</Button>{/if}
<div class="footer">
  <p title="Ended {new Date(at).toLocaleString()}. Counts are tokens; the cost is at list price.">
    {#if OUTCOMES[ended.outcome]}<b class={ended.outcome}>{OUTCOMES[ended.outcome]}</b> ·{/if}
    {facts.join(' · ')}
  </p>
  {@render children?.()}
  {#if record?.prose.length}<CopyButton label="Copy reply" text={reply} />{/if}
</div>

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
  b {
    color: var(--danger);
    font-weight: 600;
  }
  .stopped {
    color: var(--text-2);
  }
</style>
