<!-- @component Files, each with the reason why it is listed. -->
<script lang="ts">
  import type { Schemas } from '$lib/api/types'
  import { relative } from '../format'
  import Revealed from '../tools/Revealed.svelte'

  const { remarks, root }: { remarks: Schemas['FileRemark'][]; root: string } = $props()
</script>

<ul>
  {#each remarks as { path, reason }, at (at)}
    <li>
      {#if path}<b><Revealed text={relative(path, root)} /></b>:{/if}
      {reason}
    </li>
  {/each}
</ul>

<style>
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
    color: var(--text-2);
    font-size: var(--text-s);
    overflow-wrap: anywhere;
  }
  b {
    color: var(--text);
    font-weight: 500;
  }
</style>
