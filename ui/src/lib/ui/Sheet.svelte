<!-- @component A modal: a bottom sheet on a phone, a dialog on a laptop. Its content exists only while it is open. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x'
  import type { Snippet } from 'svelte'
  import IconButton from './IconButton.svelte'

  interface Props {
    open: boolean
    title: string
    onclose: () => void
    children: Snippet
    footer?: Snippet
    /** Keeps its full height, for content that changes size. */
    tall?: boolean
  }

  const { open, title, onclose, children, footer, tall }: Props = $props()
  const id = $props.id()
  let dragStart: number | undefined
  let dragged = $state(0)

  function modal(dialog: HTMLDialogElement) {
    const opener = document.activeElement
    dialog.showModal()
    return () => {
      dialog.close()
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true })
    }
  }

  function release() {
    if (dragged > 80) onclose()
    dragStart = undefined
    dragged = 0
  }
</script>

{#if open}
  <dialog
    {@attach modal}
    aria-labelledby={id}
    oncancel={(event) => {
      // A file input's cancel bubbles here too.
      if (event.target !== event.currentTarget) return
      event.preventDefault()
      onclose()
    }}
    onclick={(event) => event.target === event.currentTarget && onclose()}
  >
    <div class={['panel', { tall }]} style:translate={dragged ? `0 ${dragged}px` : undefined}>
      <div
        class="head"
        role="presentation"
        onpointerdown={(event) => (dragStart = event.pointerType === 'touch' ? event.clientY : undefined)}
        onpointermove={(event) => (dragged = Math.max(0, event.clientY - (dragStart ?? Infinity)))}
        onpointerup={release}
        onpointercancel={release}
      >
        <h2 {id} class="truncate" tabindex="-1">{title}</h2>
        <IconButton icon={X} label="Close" onclick={onclose} />
      </div>
      <div class="body">{@render children()}</div>
      {#if footer}<div class="foot">{@render footer()}</div>{/if}
    </div>
  </dialog>
{/if}

<style>
  dialog {
    display: flex;
    align-items: flex-end;
    justify-content: center;
    inset: var(--viewport-top) 0 auto;
    width: 100%;
    max-width: none;
    height: var(--viewport-height);
    max-height: none;
    margin: 0;
    padding: calc(env(safe-area-inset-top, 0px) + var(--s5)) 0 0;
    overflow: hidden;
    border: 0;
    background: none;
    color: var(--text);
    font: var(--text-m) / 1.45 var(--font);
    white-space: normal;
  }
  dialog::backdrop {
    background: var(--scrim, #0008);
  }
  .panel {
    display: flex;
    flex-direction: column;
    width: min(100%, 34rem);
    max-height: 100%;
    padding-bottom: var(--safe-bottom);
    border-radius: var(--radius-l) var(--radius-l) 0 0;
    background: var(--bg);
    box-shadow:
      0 0 0 1px var(--line),
      var(--shadow);
    animation: rise 0.22s var(--ease);
  }
  .tall {
    height: 42rem;
  }
  .head {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: var(--s2) var(--s2) var(--s1) var(--s4);
    touch-action: none;
  }
  h2 {
    outline: 0;
    font-size: var(--text-l);
    font-weight: 650;
  }
  .body {
    display: grid;
    flex: 1 1 auto;
    grid-auto-rows: max-content;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s4);
    padding: var(--s1) var(--s4) var(--s4);
    overflow-y: auto;
    overscroll-behavior: contain;
  }
  .foot {
    display: flex;
    gap: var(--s2);
    padding: var(--s3) var(--s4);
    border-top: 1px solid var(--line);
  }
  .foot > :global(*) {
    flex: 1;
  }
  @media (min-width: 640px) {
    dialog {
      align-items: center;
      padding: var(--s6);
    }
    .panel {
      border-radius: var(--radius-l);
    }
  }
  @keyframes rise {
    from {
      translate: 0 40px;
    }
  }
</style>
