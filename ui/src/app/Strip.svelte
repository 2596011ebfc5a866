<!-- @component A line across the top. It takes its own room, so it never covers anything. -->
<script lang="ts">
  import type { Snippet } from 'svelte'

  const { attention, children }: { attention?: boolean; children: Snippet } = $props()
</script>

<div class={{ attention }}>{@render children()}</div>

<style>
  div {
    display: flex;
    align-items: center;
    gap: var(--s2);
    min-height: var(--tap);
    padding: 0 var(--s1) 0 var(--s4);
    background: var(--fill-strong);
    color: var(--text-2);
    font-size: var(--text-s);
    line-height: 1.25;
  }
  .attention {
    background: var(--attention-soft);
    color: var(--attention);
  }
</style>
