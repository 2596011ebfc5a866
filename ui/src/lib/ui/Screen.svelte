<!-- @component A whole screen: a header over a scrolling column. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import TopBar from './TopBar.svelte'

  interface Props {
    title: string
    subtitle?: string
    back?: string
    actions?: Snippet
    children: Snippet
  }

  const { title, subtitle, back, actions, children }: Props = $props()
</script>

<TopBar {title} {subtitle} {back} children={actions} />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
<div class="scroll" tabindex="0" role="region" aria-label={title}>
  <div class="column">{@render children()}</div>
</div>

<style>
  .scroll {
    flex: 1;
    min-height: 0;
    overflow-y: auto;
    outline-offset: -2px;
  }
  .column {
    position: relative;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s5);
    max-width: var(--column);
    margin: 0 auto;
    padding: var(--s4) var(--s4) calc(var(--s6) + var(--safe-bottom));
  }
</style>
