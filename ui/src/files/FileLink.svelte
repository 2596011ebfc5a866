<!-- A link to a file, where the file can be opened. Elsewhere it is only its content. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { reachable, type Citation } from './citations'
  import { fileHref, useLinking } from './open'

  const { path, line, last, children }: Citation & { children: Snippet } = $props()
  const linking = useLinking()
</script>

{#if linking && reachable(path, linking.folders)}
  <a href={fileHref(path, line, last)}>{@render children()}</a>
{:else}{@render children()}{/if}

<style>
  a {
    text-decoration: underline;
    text-underline-offset: 0.15em;
  }
</style>
