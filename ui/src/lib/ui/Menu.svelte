<script lang="ts" module>
  import type { LucideIcon } from '@lucide/svelte'

  export interface MenuItem {
    label: string
    hint?: string
    icon?: LucideIcon
    /** Set on every item of a menu that picks one value. */
    checked?: boolean
    danger?: boolean
    onselect: () => unknown
  }
</script>

<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis'
  import type { Snippet } from 'svelte'
  import IconButton from './IconButton.svelte'
  import MenuList from './MenuList.svelte'

  interface Props {
    label: string
    items: MenuItem[]
    icon?: LucideIcon
    /** The button's content, in place of an icon. */
    trigger?: Snippet
    disabled?: boolean
  }

  const { label, items, icon = Ellipsis, trigger, disabled }: Props = $props()
  let anchor = $state<HTMLElement>()

  const button = $derived({
    'aria-haspopup': 'menu' as const,
    'aria-expanded': !!anchor,
    disabled,
    onclick: (event: { currentTarget: HTMLElement }) => (anchor = anchor ? undefined : event.currentTarget),
  })
</script>

{#if trigger}
  <button type="button" {...button}><span class="sr-only">{label}:</span> {@render trigger()}</button>
{:else}
  <IconButton {icon} {label} {...button} />
{/if}
{#if anchor}
  <MenuList {label} {items} {anchor} onclose={() => (anchor = undefined)} />
{/if}

<style>
  button {
    position: relative;
    display: inline-flex;
    align-items: center;
    gap: 6px;
    min-width: var(--tap);
    max-width: 100%;
    min-height: var(--tap);
    padding: 0 var(--s2);
    border-radius: var(--radius);
    color: var(--text-2);
    font-size: var(--text-s);
    font-weight: 500;
  }
  button[aria-expanded='true'] {
    background: var(--fill);
  }
  @media (hover: hover) {
    button:hover {
      background: var(--fill);
    }
  }
</style>
