<!-- @component The sessions that Home leaves out: the archived ones, or the old ones. -->
<script lang="ts">
  import Archive from '@lucide/svelte/icons/archive'
  import { untrack } from 'svelte'
  import Button from '$lib/ui/Button.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { overview } from './overview.svelte'
  import { Pages } from './pages.svelte'
  import SessionRow from './SessionRow.svelte'

  const { which }: { which: string } = $props()
  const archived = untrack(() => which === 'archived')
  const sources = $derived(overview.machines.map((machine) => new Pages(machine, archived)))
  const entries = $derived(sources.flatMap((source) => source.entries).sort((a, b) => b.active - a.active))
  const unfinished = $derived(sources.filter((source) => source.more))

  $effect(() => {
    for (const source of sources) untrack(() => source.load())
  })
</script>

<Screen title={archived ? 'Archived' : 'All sessions'} subtitle={overview.only?.name}>
  {#if entries.length > 0}
    <ul>
      {#each entries as entry (entry.key)}<SessionRow {entry} />{/each}
    </ul>
  {:else if unfinished.length === 0}
    <Empty icon={Archive} title={archived ? 'Nothing is archived' : 'No sessions'}>
      Archiving takes a session off Home and keeps all of it.
    </Empty>
  {/if}
  {#each unfinished as source (source)}
    {#if source.task.problem}<ProblemNote problem={source.task.problem} />{/if}
    <Button busy={source.task.busy} onclick={() => source.load()}>
      {sources.length > 1 ? `Load more from ${source.machine.name}` : 'Load more'}
    </Button>
  {/each}
</Screen>

<style>
  ul {
    margin: calc(-1 * var(--s2)) calc(-1 * var(--s3));
    padding: 0;
    list-style: none;
  }
</style>
