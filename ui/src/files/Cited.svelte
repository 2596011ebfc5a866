<!-- Plain text, in which each path is a link to its file. -->
<script lang="ts">
  import { splitAtPaths } from './citations'
  import FileLink from './FileLink.svelte'
  import { useLinking } from './open'

  const { text }: { text: string } = $props()

  /** Beyond this, as in a listing of a whole disk, links would make the page slow. */
  const MOST = 200_000
  const linking = useLinking()
  const pieces = $derived(linking && text.length <= MOST ? splitAtPaths(text, linking.folders) : [])
</script>

{#if pieces.some(({ cites }) => cites)}
  {#each pieces as piece, at (at)}
    {#if piece.cites}<FileLink {...piece.cites}>{piece.text}</FileLink>{:else}{piece.text}{/if}
  {/each}
{:else}{text}{/if}
