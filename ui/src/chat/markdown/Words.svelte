<!-- Plain text, in which the words that a search found are marked. With `cites`, its paths are links. -->
<script lang="ts">
  import Cited from '../../files/Cited.svelte'
  import { splitAt, useSought } from './sought'

  const { text, cites = false }: { text: string; cites?: boolean } = $props()
  const sought = useSought()
</script>

{#if sought?.words}
  {#each splitAt(text, sought.words) as part, at (at)}
    {#if at % 2}<mark>{part}</mark>{:else}{part}{/if}
  {/each}
{:else if cites}<Cited {text} />{:else}{text}{/if}

<style>
  mark {
    border-radius: 3px;
    outline: 2px solid var(--attention);
    background: var(--attention-soft);
    color: var(--text);
  }
</style>
