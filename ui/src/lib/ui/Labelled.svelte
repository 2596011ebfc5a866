<!-- @component The label, frame and hint that Field and Select share. -->
<script lang="ts">
  import type { Snippet } from 'svelte'

  const { id, label, hint, children }: { id: string; label: string; hint?: string; children: Snippet } = $props()
</script>

<div>
  <label for={id}>{label}</label>
  {@render children()}
  {#if hint}<p id="{id}-hint">{hint}</p>{/if}
</div>

<style>
  div {
    display: grid;
    gap: 6px;
    min-width: 0;
  }
  label {
    color: var(--text-2);
    font-size: var(--text-s);
    font-weight: 550;
  }
  p {
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  /* Below 16px, iOS zooms in on focus. */
  div > :global(:is(input, textarea, select)) {
    width: 100%;
    min-height: var(--tap);
    padding: 9px var(--inset-end, var(--s3)) 9px var(--s3);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    outline-offset: -1px;
    background: var(--surface);
    font-size: var(--text-m);
    resize: vertical;
  }
</style>
