<!-- @component An account's windows and their age, or why it has none. -->
<script lang="ts">
  import { ago, clock } from '$lib/time.svelte'
  import type { Snippet } from 'svelte'
  import type { Account } from './accounts'
  import { moment } from '$lib/local-times'
  import { current, percent, span, standing } from './quota'

  const { account, title, children }: { account: Account; title: string; children?: Snippet } = $props()

  const WARN_FROM = 0.8
  const now = $derived(Math.floor(clock.now / 10_000) * 10_000)
  const quota = $derived(account.problem ? undefined : account.quota && current(account.quota, now))
</script>

<div class="account" role="group" aria-label={title}>
  <div class="head">
    <b class="truncate">{title}</b>
    {#if quota}<small>{ago(quota.reported_at)}</small>{/if}
    {@render children?.()}
  </div>
  {#if quota?.spent || !quota?.windows?.length}
    <p class={{ spent: quota?.spent }}>{standing(account, now)}</p>
  {/if}
  {#if quota?.windows?.length}
    <div class="windows">
      {#each quota.windows as { minutes, used, resets_at } (minutes)}
        <div class={['window', { warn: used >= WARN_FROM, spent: quota.spent && used >= 1 }]}>
          <span>{span(minutes)}</span>
          <b>{percent(used)}</b>
          <div class="bar" role="meter" aria-label="Used of {span(minutes)}" aria-valuenow={Math.round(used * 100)}>
            <div style:width={percent(used)}></div>
          </div>
          <small>{resets_at ? `Resets ${moment(resets_at, now)}` : ''}</small>
        </div>
      {/each}
    </div>
  {/if}
</div>

<style>
  .account {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
    padding: 10px var(--s4);
  }
  .head {
    display: flex;
    align-items: center;
    gap: var(--s2);
  }
  .head > b {
    flex: 1;
    font-size: var(--text-s);
    font-weight: 600;
  }
  .head > :global(button) {
    margin: -10px calc(-1 * var(--s3)) -10px 0;
  }
  p,
  small,
  .window {
    color: var(--text-3);
    font-size: 0.8125rem;
    overflow-wrap: anywhere;
  }
  .windows {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    gap: var(--s4);
  }
  .window {
    display: grid;
    grid-template-columns: 1fr auto;
    align-content: start;
    gap: 3px;
  }
  .window > b {
    font-variant-numeric: tabular-nums;
    font-weight: 600;
  }
  .window > small,
  .bar {
    grid-column: 1 / -1;
  }
  .window > small {
    font-size: var(--text-xs);
  }
  .bar {
    overflow: hidden;
    border-radius: 3px;
    background: var(--fill-strong);
  }
  .bar > div {
    height: 5px;
    background: currentColor;
  }
  .warn {
    color: var(--attention);
  }
  .spent {
    color: var(--danger);
  }
</style>
