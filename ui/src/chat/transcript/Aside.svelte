<!-- A row that is not conversation: a divider, a retry or a notice. -->
<script lang="ts">
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Info from '@lucide/svelte/icons/info'
  import RefreshCw from '@lucide/svelte/icons/refresh-cw'
  import { count, duration } from '../format'
  import type { Row } from './reducer'

  const { row }: { row: Extract<Row, { type: 'divider' | 'retry' | 'notice' }> } = $props()
</script>

{#if row.type === 'divider'}
  {const { before, after } = $derived(row.compacted ?? { before: 0, after: 0 })}
  <p class="divider">
    {row.label}{before && after ? ` · ${count(before)} → ${count(after)} tokens` : ''}
  </p>
{:else if row.type === 'retry'}
  {const { attempt, max_attempts, delay_ms, detail } = $derived(row.retry)}
  <p class="line retry">
    <RefreshCw size={16} aria-hidden="true" />
    <span>
      <b>
        Retry {attempt}{max_attempts ? ` of ${max_attempts}` : ''}{delay_ms ? `, after ${duration(delay_ms)}` : ''}.
      </b>
      {detail}
    </span>
  </p>
{:else if row.notice.level === 'info'}
  <p class="line">
    <Info size={16} aria-hidden="true" /><span class="told">{row.notice.detail} {row.notice.remedy}</span>
  </p>
{:else}
  <div class="note">
    <ProblemNote problem={row.notice} tone={row.notice.level === 'error' ? 'danger' : 'attention'} />
  </div>
{/if}

<style>
  p,
  .note {
    margin: 0;
    padding: var(--s2) 0;
  }
  .divider {
    display: flex;
    align-items: center;
    gap: var(--s3);
    padding: var(--s3) 0;
    color: var(--text-3);
    font-size: var(--text-xs);
    text-align: center;
  }
  .divider::before,
  .divider::after {
    content: '';
    flex: 1 0 var(--s4);
    border-top: 1px solid var(--fill-strong);
  }
  .line {
    display: grid;
    grid-template-columns: 16px minmax(0, 1fr);
    gap: var(--s2);
    color: var(--text-2);
    font-size: var(--text-s);
    overflow-wrap: anywhere;
  }
  .line :global(svg) {
    margin-top: 2px;
  }
  .told {
    white-space: pre-wrap;
  }
  .retry b,
  .retry :global(svg) {
    color: var(--attention);
    font-weight: 600;
  }
</style>
