<!-- One of the person's own commands, in the chat. -->
<script lang="ts">
  import type { Event, Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import { untrack } from 'svelte'
  import Expand from '@lucide/svelte/icons/chevrons-up-down'
  import Collapse from '@lucide/svelte/icons/chevrons-down-up'
  import { duration } from '../chat/format'
  import Revealed from '../chat/tools/Revealed.svelte'
  import Actions from './Actions.svelte'
  import type { Command } from './api'
  import { Feed } from './feed.svelte'
  import Input from './Input.svelte'
  import Lines from './Lines.svelte'
  import { outcome } from './words'

  const { machine, session, event }: { machine: Machine; session: Session; event: Event } = $props()

  const started = untrack(() => event.data as Command)
  const address = untrack(() => ({ machine, id: session.id, command: started.id }))
  const end = new Feed(address, 'end')
  let whole = $state.raw<Feed>()
  $effect(() => untrack(() => end.follow()))
  $effect(() => {
    const feed = whole
    return feed && untrack(() => feed.follow())
  })

  const result = $derived(end.command?.result)
  const running = $derived(!!end.command && !result)
  const shown = $derived(whole?.command ? whole : end)
  const problem = $derived(result?.problem ?? whole?.problem ?? end.problem)
</script>

<div class="card" role="group" aria-label="Command: {started.command}">
  <header>
    <pre><Revealed text={started.command} /></pre>
    <p class="state" role="status">
      {#if started.outside}Outside ·{/if}
      {#if result}
        <b class={[result.outcome, { passed: result.status === 0 }]}>{outcome(result)}</b>
        {duration(Math.max(0, Date.parse(result.ended_at) - Date.parse(started.started_at)))}
      {:else if running}
        <Spinner /><b>Running</b>
      {/if}
    </p>
  </header>
  {#if shown.lines.length}
    {#key shown}<Lines lines={shown.lines} whole={shown === whole} />{/key}
  {/if}
  {#if running}<Input {address} secret={end.secret} />{/if}
  {#if problem}<div class="problem"><ProblemNote {problem} tone="attention" /></div>{/if}
  {#if end.command}
    <Actions {address} command={end.command}>
      {#if whole || end.lines[0]?.gap || end.lines.length > 12}
        <IconButton
          icon={whole ? Collapse : Expand}
          label={whole ? 'Show only the end' : 'Show from the beginning'}
          onclick={() => (whole = whole ? undefined : new Feed(address, 'whole'))}
        />
      {/if}
    </Actions>
  {/if}
</div>

<style>
  .card {
    margin: var(--s2) 0;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  header {
    display: flex;
    align-items: flex-start;
    gap: var(--s3);
    padding: 10px var(--s3);
  }
  pre {
    flex: 1;
    min-width: 0;
    margin: 0;
    font: var(--text-s) / 1.5 var(--mono);
    font-variant-ligatures: none;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  pre::before {
    content: '$ ' / '';
    color: var(--text-3);
  }
  .state {
    display: flex;
    flex: none;
    align-items: center;
    gap: 6px;
    min-height: 21px;
    color: var(--text-3);
    font-size: var(--text-xs);
  }
  .exited,
  .lost {
    color: var(--danger);
  }
  .exited.passed {
    color: var(--ok);
  }
  .problem {
    padding: 0 var(--s2) var(--s2);
  }
</style>
