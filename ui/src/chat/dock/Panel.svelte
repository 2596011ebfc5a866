<!-- A quiet, folding strip above the composer. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import Fold from '../Fold.svelte'

  interface Props {
    label: string
    open?: boolean
    head: Snippet
    children: Snippet
  }
  let { label, open = $bindable(false), head, children }: Props = $props()
</script>

<div class="panel" role="group" aria-label={label}>
  <Fold bind:open {head}><div class="content">{@render children()}</div></Fold>
</div>

<style>
  .panel {
    padding: 0 var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  .panel > :global(button > .truncate) {
    flex: 1;
  }
  .panel > :global(button > b) {
    flex: none;
    color: var(--text);
    font-weight: 600;
  }
  .content {
    margin: 0 calc(-1 * var(--s3));
    border-top: 1px solid var(--line);
  }
</style>
