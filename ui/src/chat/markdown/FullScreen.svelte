<!-- Something from a reply, on the whole screen. -->
<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import X from '@lucide/svelte/icons/x'
  import type { Snippet } from 'svelte'

  interface Props {
    title: string
    onclose: () => void
    actions?: Snippet
    children: Snippet
  }
  const { title, onclose, actions, children }: Props = $props()

  function modal(dialog: HTMLDialogElement) {
    const opener = document.activeElement
    dialog.showModal()
    return () => {
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true })
    }
  }
</script>

<dialog aria-label={title} {onclose} {@attach modal}>
  <div class="bar">
    <IconButton icon={X} label="Close" onclick={onclose} />
    <span class="truncate">{title}</span>
    {@render actions?.()}
  </div>
  {@render children()}
</dialog>

<style>
  dialog {
    display: grid;
    grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
    width: 100%;
    max-width: none;
    height: 100%;
    max-height: none;
    margin: 0;
    padding: var(--safe-top) env(safe-area-inset-right, 0) var(--safe-bottom) env(safe-area-inset-left, 0);
    border: 0;
    background: var(--bg);
    color: var(--text);
  }
  .bar {
    display: flex;
    align-items: center;
    gap: var(--s1);
    padding: var(--s1) var(--s2);
    font-size: var(--text-s);
  }
  span {
    flex: 1;
  }
</style>
