<!-- @component A modal that takes all that the keyboard leaves, or on a laptop a column of it. -->
<script lang="ts">
  import type { Snippet } from 'svelte'

  const { label, onclose, children }: { label: string; onclose: () => void; children: Snippet } = $props()

  function modal(dialog: HTMLDialogElement) {
    dialog.showModal()
    return () => dialog.close()
  }

  function oncancel(event: Event) {
    if (event.target !== event.currentTarget) return
    event.preventDefault()
    onclose()
  }
</script>

<dialog {@attach modal} aria-label={label} {oncancel}>{@render children()}</dialog>

<style>
  dialog {
    display: flex;
    flex-direction: column;
    inset: var(--viewport-top) 0 auto;
    width: 100%;
    max-width: 60rem;
    height: var(--viewport-height);
    max-height: none;
    margin: 0 auto;
    padding: var(--safe-top) env(safe-area-inset-right, 0) var(--safe-bottom) env(safe-area-inset-left, 0);
    overflow: hidden;
    border: 0;
    background: var(--surface);
    color: var(--text);
  }
  dialog::backdrop {
    background: var(--scrim, #0008);
  }
</style>
