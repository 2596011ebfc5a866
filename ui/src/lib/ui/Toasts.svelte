<!-- @component Shows the toast at the top, away from the composer and the approval card. -->
<script lang="ts">
  import Prose from './Prose.svelte'
  import { toasts } from './toast.svelte'

  const toast = $derived(toasts.current)
</script>

<div role="status">
  {#key toast}
    {#if toast}
      <div class="toast" popover="manual" {@attach (element) => element.showPopover()}>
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
    display: flex;
    align-items: center;
    inset: calc(var(--viewport-top) + var(--safe-top) + 6px) 0 auto;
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
      translate: 0 -16px;
    }
  }
</style>
