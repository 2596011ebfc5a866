<script lang="ts">
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { sessionPath } from '$lib/paths'
  import { baseName, titleOf } from '$lib/session/labels'
  import { ago } from '$lib/time.svelte'
  import { agentTitle, readerPath } from '../history/actions'

  const { machine, hit }: { machine: Machine; hit: Schemas['Hit'] } = $props()
  const path = $derived(hit.session ? sessionPath(machine, hit.session) : readerPath(machine, hit.conversation ?? ''))
  const facts = $derived([
    hit.role === 'prompt' ? 'You' : agentTitle(machine, hit.agent),
    ago(hit.at),
    baseName(hit.working_dir),
    machines.several && machine.name,
  ])
</script>

<a href="{path}?seq={hit.seq}&find={encodeURIComponent(hit.match)}">
  <b class="truncate">{titleOf(hit)}</b>
  <span class="text">{hit.before}<mark>{hit.match}</mark>{hit.after}</span>
  <small class="truncate">{facts.filter(Boolean).join(' · ')}</small>
</a>

<style>
  a {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
    padding: var(--s3) var(--s4);
    outline-offset: -2px;
    text-decoration: none;
  }
  b {
    font-weight: 600;
  }
  .text {
    display: -webkit-box;
    overflow: hidden;
    color: var(--text-2);
    font-size: var(--text-s);
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }
  mark {
    border-radius: 3px;
    background: var(--attention-soft);
    color: var(--text);
    font-weight: 650;
  }
  small {
    color: var(--text-3);
    font-size: var(--text-xs);
  }
</style>
