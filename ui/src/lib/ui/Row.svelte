<!-- @component A line of a list: a link, a button or plain text. Its children sit at the end, outside the link. -->
<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte'
  import Check from '@lucide/svelte/icons/check'
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import type { Snippet } from 'svelte'

  interface Props {
    title: string
    detail?: string
    icon?: LucideIcon
    href?: string
    onclick?: () => unknown
    /** For a row that is one of several choices. */
    checked?: boolean
    danger?: boolean
    children?: Snippet
  }

  const { title, detail, icon: Icon, href, onclick, checked, danger, children }: Props = $props()
</script>

{#snippet content()}
  {#if Icon}<span class="icon"><Icon size={20} /></span>{/if}
  <span class="text">
    {title}
    {#if detail}<small>{detail}</small>{/if}
  </span>
  {#if checked}<Check size={20} />{:else if href}<span class="icon"><ChevronRight size={18} /></span>{/if}
{/snippet}

<div class={['row', { danger }]}>
  {#if href}
    <a class="main" {href} {onclick}>{@render content()}</a>
  {:else if onclick}
    <button class="main" type="button" aria-pressed={checked} {onclick}>{@render content()}</button>
  {:else}
    <div class="main">{@render content()}</div>
  {/if}
  {#if children}<div class="end">{@render children()}</div>{/if}
</div>

<style>
  .row,
  .main,
  .end,
  .icon {
    display: flex;
    align-items: center;
  }
  .main {
    flex: 1;
    gap: var(--s3);
    min-width: 0;
    min-height: 52px;
    padding: 10px var(--row-inset, 0);
    outline-offset: -2px;
    text-align: left;
    text-decoration: none;
  }
  .row:has(> :is(a, button):active) {
    background: var(--fill);
  }
  @media (hover: hover) {
    .row:has(> :is(a, button):hover) {
      background: var(--fill);
    }
  }
  .text {
    display: grid;
    flex: 1;
    overflow-wrap: anywhere;
  }
  small {
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  .icon {
    color: var(--text-3);
  }
  .end {
    gap: var(--s2);
    max-width: 60%;
    padding: var(--s1) var(--row-inset, 0) var(--s1) 0;
    color: var(--text-3);
    font-size: var(--text-s);
  }
  .danger,
  .danger .icon {
    color: var(--danger);
  }
</style>
