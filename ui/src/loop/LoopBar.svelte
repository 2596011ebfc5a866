<!-- @component A session's loop: what it is doing, and one meter for the limit that is nearest. -->
<script lang="ts">
  import Repeat from '@lucide/svelte/icons/repeat'
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import { clock, duration } from '$lib/time.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { nearest } from './limits'

  const { machine, session }: Slots['aboveDock'] = $props()
  const loops = $derived(machine.resource('loops', () => call(machine.api.GET('/api/v1/loops'))))
  const loop = $derived(loops.value?.loops.find((loop) => loop.session === session.id))
  const labels = {
    running: 'Loop',
    checking: 'Checking',
    asking: 'Loop needs you',
    waiting: 'Loop waits',
    paused: 'Loop paused',
    ended: 'Loop ended',
  }

  const tell = (what: 'stop' | 'resume') =>
    attempt(() =>
      call(machine.api.POST(`/api/v1/sessions/{id}/loop/${what}`, { params: { path: { id: session.id } } })),
    )
</script>

{#if loop}
  {const limit = $derived(nearest(loop, clock.now))}
  <section class={loop.state} aria-label="Loop">
    <div class="status">
      <p class="head"><Repeat size={16} /><b role="status">{labels[loop.state]}</b><span>{limit.text}</span></p>
      <div
        class="meter"
        role="meter"
        aria-label="Nearest limit"
        aria-valuenow={Math.round(100 * Math.min(1, limit.used))}
        aria-valuetext={limit.text}
      >
        <div style:width="{100 * Math.min(1, limit.used)}%"></div>
      </div>
      {#if loop.detail}
        <p>
          {loop.detail}
          {#if loop.waits_until}Next look in {duration(Date.parse(loop.waits_until) - clock.now)}.{/if}
        </p>
      {/if}
      {#if loop.no_cost && loop.max_usd}<p>This agent reports no cost, so the spend limit does not hold.</p>{/if}
    </div>
    {#if loop.state === 'paused'}
      <Button variant={session.pauses?.length ? 'secondary' : 'primary'} onclick={() => tell('resume')}>Resume</Button>
    {/if}
    <Button variant="ghost" aria-label="End the loop" onclick={() => tell('stop')}>End</Button>
  </section>
{/if}

<style>
  section {
    --tone: var(--ok);
    display: flex;
    align-items: center;
    gap: var(--s2);
    padding: var(--s1) var(--s1) var(--s1) var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    color: var(--text-2);
    font-size: var(--text-s);
  }
  .asking,
  .waiting,
  .paused {
    --tone: var(--attention);
  }
  .status {
    display: grid;
    flex: 1;
    gap: 6px;
    min-width: 0;
    padding: var(--s1) 0;
  }
  .head {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 var(--s2);
    color: var(--tone);
  }
  .head span {
    margin-left: auto;
    color: var(--text-2);
    font-variant-numeric: tabular-nums;
  }
  .meter {
    height: 4px;
    overflow: hidden;
    border-radius: 2px;
    background: var(--fill-strong);
  }
  .meter div {
    height: 100%;
    background: var(--tone);
  }
</style>
