<!-- @component The servers that listen in a session. -->
<script lang="ts">
  import type { Slots } from '$lib/features/feature'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Card from './Card.svelte'
  import { serversOf } from './servers'

  const { machine, session }: Slots['aboveComposer'] = $props()
  const id = $derived(session.id)
  const { list, set } = $derived(serversOf(machine, id))
  const shown = $derived(list.value?.servers.filter(({ state }) => state !== 'dismissed') ?? [])
  const problem = $derived(list.value?.problem ?? (shown.length > 0 ? list.value?.blocked : undefined))
</script>

{#each shown as server (server.port)}
  <Card {server} blocked={!!list.value?.blocked} set={(state) => set(server.port, state)} />
{/each}
{#if problem}<ProblemNote {problem} tone="info" />{/if}
