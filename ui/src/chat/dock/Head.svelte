<!-- The first line of an ask or a problem. In the dock it folds the rest away, and is then all that shows. -->
<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte'
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import ChevronUp from '@lucide/svelte/icons/chevron-up'
  import type { Snippet } from 'svelte'
  import type { Frame } from './frame'

  const {
    icon: Icon,
    title,
    frame,
    children,
  }: { icon: LucideIcon; title: string; frame?: Frame; children?: Snippet } = $props()
</script>

<div class="head">
  {#if frame}
    {const Chevron = $derived(frame.folded ? ChevronUp : ChevronDown)}
    <button class="title" type="button" aria-expanded={!frame.folded} onclick={frame.toggle}>
      <Icon size={18} aria-hidden="true" />
      <b>{title}</b>
      <Chevron size={18} aria-hidden="true" />
    </button>
  {:else}
    <span class="title"><Icon size={18} aria-hidden="true" /><b>{title}</b></span>
  {/if}
  {@render children?.()}
  {@render frame?.corner()}
</div>

<style>
  .head,
  .title {
    display: flex;
    align-items: center;
  }
  .head {
    flex: none;
    color: var(--tone, var(--attention));
    font-size: var(--text-s);
  }
  .title {
    flex: 1;
    gap: var(--s2);
    min-width: var(--tap);
    min-height: var(--tap);
    padding-left: var(--s3);
    border-radius: var(--radius-l);
    outline-offset: -2px;
    text-align: start;
  }
  b {
    min-width: 0;
    overflow: hidden;
    font-weight: 650;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>
