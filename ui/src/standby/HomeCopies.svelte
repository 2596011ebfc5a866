<!-- @component The sessions of machines that are off, where this device knows them only from their standby. -->
<script lang="ts">
  import { ago } from '$lib/time.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { allCopies, copyPath } from './standby'

  const unlisted = $derived(allCopies().filter(({ copy, of }) => of?.offline && !of.session(copy.id)))
</script>

{#if unlisted.length > 0}
  <Group title="On machines that are off">
    {#each unlisted as { keeper, copy } (keeper.key + copy.id)}
      <Row
        title={copy.title}
        detail="{copy.machine.name} · {ago(copy.active_at)} · copy on {keeper.name}"
        href={copyPath(keeper, copy.id)}
      />
    {/each}
  </Group>
{/if}
