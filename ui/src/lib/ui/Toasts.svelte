<!-- @component Shows the toast under the header, away from its buttons and from the dock. -->
<script lang="ts">
  import Prose from './Prose.svelte'
  import { toasts } from './toast.svelte'

  const toast = $derived(toasts.current)

  function show(element: HTMLElement) {
    const header = document.querySelector('main header')?.getBoundingClientRect()
    if (header) element.style.top = `${header.bottom + 6}px`
    // Before iOS 17 there are no popovers, and the toast lies under an open sheet.
    element.showPopover?.()
  }
</script>

<div role="status">
  {#key toast}
    {#if toast}
      <div class="toast" popover="manual" {@attach show}>
        <p><Prose text={toast.text} /></p>
        {#if toast.action}
          <button
            type="button"
            onclick={() => {
              const run = toast.action?.run
              toasts.dismiss()
              run?.()
            }}
          >
            {toast.action.label}
          </button>
        {/if}
      </div>
    {/if}
  {/key}
</div>

<style>
  .toast {
    --text: var(--on-accent);
    position: fixed;
    z-index: 100;
    display: flex;
    align-items: center;
    inset: calc(var(--viewport-top) + var(--safe-top) + 62px) 0 auto;
    width: fit-content;
    max-width: min(28rem, 100vw - 24px);
    margin: 0 auto;
    padding: 0;
    border: 0;
    border-radius: 14px;
    background: var(--accent);
    box-shadow: var(--shadow);
    color: var(--on-accent);
    font-size: var(--text-s);
    pointer-events: none;
    animation: drop 0.2s var(--ease);
  }
  p {
    padding: var(--s3) var(--s4);
    overflow-wrap: anywhere;
  }
  button {
    min-height: var(--tap);
    padding: 0 var(--s4) 0 var(--s2);
    font-weight: 650;
    text-decoration: underline;
    pointer-events: auto;
  }
  @keyframes drop {
    from {
      opacity: 0;
    }
  }
</style>
