<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte'
  import type { Snippet } from 'svelte'

  const { icon: Icon, title, children }: { icon?: LucideIcon; title: string; children?: Snippet } = $props()
</script>

<div class="empty">
  {#if Icon}<span><Icon size={26} strokeWidth={1.75} /></span>{/if}
  <h2>{title}</h2>
  {#if children}<div class="more">{@render children()}</div>{/if}
</div>

<style>
  .empty,
  .more {
    display: flex;
    flex-direction: column;
    align-items: center;
    text-align: center;
  }
  .empty {
    gap: var(--s2);
    max-width: 24rem;
    margin: auto;
    padding: var(--s6) var(--s4);
  }
  span {
    display: grid;
    place-items: center;
    width: 56px;
    height: 56px;
    margin-bottom: var(--s2);
    border-radius: 50%;
    background: var(--fill);
    color: var(--text-2);
  }
  h2 {
    font-size: var(--text-l);
    font-weight: 650;
  }
  .more {
    gap: var(--s4);
    color: var(--text-3);
    font-size: 0.9375rem;
    overflow-wrap: anywhere;
  }
</style>
