<!--
  A session's frame: the conversation with its dock, and the views that features add. A phone shows one at a time over the
  same dock, and a wide screen shows the chosen one beside the conversation. The conversation always keeps its place.
-->
<script lang="ts">
  import type { View } from '$lib/features/feature'
  import { fillers } from '$lib/features/registry'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { place } from '$lib/router.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import type { Snippet } from 'svelte'
  import { MediaQuery } from 'svelte/reactivity'
  import type { Session } from './wire'

  interface Props {
    machine: Machine
    session: Session
    /** Draws the transcript and then the dock, as two elements. `under` is the view that covers the transcript. */
    children: Snippet<[under: View | undefined]>
  }
  const { machine, session, children }: Props = $props()

  const wide = new MediaQuery('min-width: 1200px')
  const chosen = place('view')
  const views = $derived(fillers('views').filter((view) => view.when?.({ machine, session }) ?? true))
  const view = $derived(views.find(({ id }) => id === chosen.value))
  const under = $derived(wide.current ? undefined : view)
</script>

{#if views.length}
  <nav aria-label="Views">
    <button type="button" aria-current={!view} onclick={() => chosen.close()}>Chat</button>
    {#each views as { id, label } (id)}
      <button type="button" aria-current={id === view?.id} onclick={() => chosen.show(id)}>{label}</button>
    {/each}
  </nav>
{/if}
<div class={['panes', { covered: under, beside: view && !under }]}>
  {@render children(under)}
  {#each view ? [view] : [] as { id, label, load } (id)}
    <section class="view" aria-label={label}><Lazy {load} props={{ machine, session }} /></section>
  {/each}
</div>

<style>
  nav {
    display: flex;
    flex: none;
    border-bottom: 1px solid var(--line);
  }
  :global(:root.keyboard) nav {
    display: none;
  }
  button {
    flex: 1;
    min-height: var(--tap);
    outline-offset: -2px;
    color: var(--text-3);
    font-size: var(--text-s);
    font-weight: 550;
  }
  [aria-current='true'] {
    box-shadow: inset 0 -2px var(--accent);
    color: var(--text);
  }
  .panes {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) minmax(0, auto) / minmax(0, 1fr);
    min-height: 0;
  }
  .panes > :global(:first-child),
  .view {
    grid-area: 1 / 1;
  }
  .panes > :global([data-dock]) {
    grid-area: 2 / 1;
  }
  .covered > :global(:first-child) {
    visibility: hidden;
  }
  .view {
    position: relative;
    display: flex;
    flex-direction: column;
    min-height: 0;
    overflow: hidden;
    background: var(--bg);
  }
  .beside {
    grid-template-columns: minmax(24rem, 2fr) minmax(0, 3fr);
  }
  .beside .view {
    grid-area: 1 / 2 / 3;
    border-left: 1px solid var(--line);
  }
  @media (min-width: 900px) {
    nav {
      padding-inline: var(--s2);
    }
    button {
      flex: none;
      padding-inline: var(--s4);
    }
  }
</style>
