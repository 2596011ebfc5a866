<!-- @component A screen's header. Back leads to `back` when the app was opened on this screen. -->
<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left'
  import type { Snippet } from 'svelte'
  import { router } from '../router.svelte'
  import IconButton from './IconButton.svelte'

  interface Props {
    title: string
    subtitle?: string | Snippet
    back?: string
    children?: Snippet
  }

  const { title, subtitle, back = '/', children }: Props = $props()
</script>

<header class={{ top: back === '/' }}>
  <span class="back"><IconButton icon={ChevronLeft} label="Back" onclick={() => router.back(back)} /></span>
  <div class="titles">
    <h1 class="truncate">{title}</h1>
    {#if subtitle}
      <div class="subtitle truncate">
        {#if typeof subtitle === 'string'}{subtitle}{:else}{@render subtitle()}{/if}
      </div>
    {/if}
  </div>
  {@render children?.()}
</header>

<style>
  header {
    display: flex;
    flex: none;
    align-items: center;
    min-height: 56px;
    padding: 0 var(--s1);
    border-bottom: 1px solid var(--line);
  }
  .titles {
    flex: 1;
    min-width: 0;
    line-height: 1.3;
  }
  h1 {
    font-size: var(--text-m);
    font-weight: 650;
  }
  .subtitle {
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  /* Beside the session list, Home is always in view. */
  @media (min-width: 900px) {
    .top {
      padding: 0 var(--s2) 0 var(--s5);
    }
    .top .back {
      display: none;
    }
  }
</style>
