<script lang="ts">
  import { place } from '$lib/router.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { modifier, obey, shortcuts } from './shortcuts'

  const help = place('shortcuts')
</script>

<svelte:window onkeydown={obey} />

<Sheet open={help.open} title="Keyboard shortcuts" onclose={() => help.close()}>
  <Group>
    {#each shortcuts as { key, does } (key)}
      <Row title={does}><kbd>{modifier}</kbd><kbd>{key}</kbd></Row>
    {/each}
  </Group>
</Sheet>

<style>
  kbd {
    min-width: 28px;
    padding: 3px var(--s2);
    border-radius: 6px;
    background: var(--fill);
    box-shadow: 0 1px var(--line-strong);
    color: var(--text);
    font: inherit;
    text-align: center;
  }
</style>
