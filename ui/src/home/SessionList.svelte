<script lang="ts">
  import { twoPanes } from '$lib/layout'
  import Button from '$lib/ui/Button.svelte'
  import { overview } from './overview.svelte'
  import Section from './Section.svelte'

  // A machine sends this many sessions by itself. The rest are a page away.
  const liveSessions = 200
  const { sections } = $derived(overview)
</script>

<div>
  {#if twoPanes.current}<Section title="Needs you" entries={overview.asking} />{/if}
  <Section title="Working" entries={sections.working} />
  <Section title="To review" entries={sections.review} />
  <Section title="Pinned" entries={sections.pinned} />
  {#each sections.projects as { key, name, entries } (key)}
    <Section title={name} {entries} project={key} />
  {/each}
  {#if overview.machines.some((machine) => machine.sessions.byId.size >= liveSessions)}
    <Button variant="ghost" wide href="/app/list/all">Older sessions</Button>
  {/if}
</div>
