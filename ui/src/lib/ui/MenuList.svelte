<!-- @component An open Menu, placed by its button on the side that has room. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check'
  import type { MenuItem } from './Menu.svelte'

  const props: { label: string; items: MenuItem[]; anchor: HTMLElement; onclose: () => void } = $props()
  const margin = 8
  let dialog: HTMLDialogElement
  let menu: HTMLElement

  function position() {
    const button = props.anchor.getBoundingClientRect()
    const top = visualViewport?.offsetTop ?? 0
    const above = button.top - top - margin
    const below = top + (visualViewport?.height ?? innerHeight) - button.bottom - margin
    const down = menu.scrollHeight <= below || below >= above
    const left = button.left > innerWidth / 2 ? button.right - menu.offsetWidth : button.left
    menu.style.maxHeight = `${down ? below : above}px`
    menu.style.top = `${down ? button.bottom + 2 : button.top - menu.offsetHeight - 2}px`
    menu.style.left = `${Math.max(margin, Math.min(left, innerWidth - menu.offsetWidth - margin))}px`
  }

  $effect(() => {
    dialog.showModal()
    position()
    const first = menu.querySelector<HTMLElement>('[aria-checked=true]') ?? menu.querySelector('button')
    first?.focus()
    visualViewport?.addEventListener('resize', position)
    return () => visualViewport?.removeEventListener('resize', position)
  })

  function close() {
    dialog.close()
    props.anchor.focus({ preventScroll: true })
    props.onclose()
  }

  function onkeydown(event: KeyboardEvent) {
    const buttons = [...menu.querySelectorAll('button')]
    const at = buttons.indexOf(document.activeElement as HTMLButtonElement)
    const next = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key]
    if (next !== undefined) buttons.at(next)?.focus()
    else if (event.key === 'Escape' || event.key === 'Tab') close()
    else return
    event.preventDefault()
    event.stopPropagation()
  }
</script>

<svelte:window onpopstate={props.onclose} />

<!-- It is modal, so a tap outside only closes it and never also presses what lies there. -->
<dialog bind:this={dialog} oncancel={close} onclick={(event) => event.target === dialog && close()}>
  <div bind:this={menu} role="menu" aria-label={props.label} tabindex="-1" {onkeydown}>
    {#each props.items as item, i (i)}
      <button
        class={{ danger: item.danger }}
        type="button"
        role={item.checked === undefined ? 'menuitem' : 'menuitemradio'}
        aria-checked={item.checked}
        onclick={() => {
          const { onselect } = item
          close()
          onselect()
        }}
      >
        {#if item.icon}<item.icon size={18} />{/if}
        <span>
          {item.label}{#if item.hint}<small>{item.hint}</small>{/if}
        </span>
        {#if item.checked}<Check size={18} />{/if}
      </button>
    {/each}
  </div>
</dialog>

<style>
  dialog {
    width: 100%;
    max-width: none;
    height: 100%;
    max-height: none;
    margin: 0;
    border: 0;
    background: none;
  }
  dialog::backdrop {
    background: none;
  }
  div {
    position: fixed;
    overflow-y: auto;
    width: max-content;
    min-width: 13rem;
    max-width: min(20rem, 100vw - 16px);
    padding: var(--s1);
    border: 1px solid var(--line);
    border-radius: 14px;
    background: var(--surface);
    box-shadow: var(--shadow);
    color: var(--text);
    font: 0.9375rem / 1.3 var(--font);
    white-space: normal;
  }
  button {
    display: flex;
    align-items: center;
    gap: var(--s3);
    width: 100%;
    min-height: var(--tap);
    padding: var(--s2) var(--s3);
    border-radius: 10px;
    outline-offset: -2px;
    text-align: left;
  }
  button:hover,
  button:focus-visible {
    background: var(--fill);
  }
  span {
    flex: 1;
    overflow-wrap: anywhere;
  }
  small {
    display: block;
    margin-top: 2px;
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  .danger {
    color: var(--danger);
  }
</style>
