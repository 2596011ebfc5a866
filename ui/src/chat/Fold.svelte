<!-- A line that opens. Its content exists only while it is open. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import type { Snippet } from 'svelte'

  let { head, children, open = $bindable(false) }: { head: Snippet; children: Snippet; open?: boolean } = $props()
</script>

<button type="button" aria-expanded={open} onclick={() => (open = !open)}>
  {@render head()}
  <span class={['chevron', { open }]}><ChevronRight size={16} aria-hidden="true" /></span>
</button>
{#if open}{@render children()}{/if}

<style>
  button {
    display: flex;
    align-items: center;
    gap: var(--s2);
    width: 100%;
    min-height: var(--tap);
    padding: 0;
    border: 0;
    background: none;
    color: var(--text-2);
    font: inherit;
    font-size: var(--text-s);
    text-align: start;
    cursor: pointer;
    outline-offset: -2px;
  }
  @media (hover: hover) {
    button:hover {
      color: var(--text);
    }
  }
  @media (pointer: fine) {
    button {
      min-height: 36px;
    }
  }
  button :global(svg) {
    flex: none;
  }
  .chevron {
    display: flex;
    color: var(--text-3);
    transition: rotate 0.15s;
  }
  .open {
    rotate: 90deg;
  }
</style>
