<!-- @component A titled card of Rows and Switches. With `padded`, it holds any content. -->
<script lang="ts">
  import type { Snippet } from 'svelte'

  const { title, note, padded, children }: { title?: string; note?: string; padded?: boolean; children: Snippet } =
    $props()
</script>

<section>
  {#if title}<h2 class="truncate">{title}</h2>{/if}
  <div class={{ padded }}>{@render children()}</div>
  {#if note}<p>{note}</p>{/if}
</section>

<style>
  section {
    min-width: 0;
  }
  h2,
  p {
    padding: 0 var(--s1);
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  h2 {
    margin-bottom: var(--s2);
    font-weight: 600;
  }
  p {
    margin-top: var(--s2);
    overflow-wrap: anywhere;
  }
  div {
    --row-inset: var(--s4);
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 14px;
    background: var(--surface);
  }
  div:not(.padded) > :global(* + *) {
    border-top: 1px solid var(--line);
  }
  .padded {
    --row-inset: 0;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s3);
    padding: var(--s4);
  }
</style>
