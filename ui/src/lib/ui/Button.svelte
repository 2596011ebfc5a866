<script lang="ts" module>
  import type { LucideIcon } from '@lucide/svelte'
  import type { HTMLAnchorAttributes, HTMLButtonAttributes } from 'svelte/elements'

  export interface ButtonProps extends HTMLButtonAttributes {
    variant?: 'primary' | 'secondary' | 'ghost' | 'danger'
    icon?: LucideIcon
    /** Shows a spinner and takes no taps. */
    busy?: boolean
    wide?: boolean
    href?: string
    target?: string
  }
</script>

<script lang="ts">
  import Spinner from './Spinner.svelte'

  const { variant = 'secondary', icon: Icon, busy, wide, href, disabled, children, ...rest }: ButtonProps = $props()
  const classes = $derived(['button', variant, { wide, round: !children }, rest.class])
</script>

{#snippet content()}
  {#if busy}<Spinner />{:else if Icon}<Icon size={children ? 18 : 20} />{/if}
  {@render children?.()}
{/snippet}

{#if href}
  <a {...rest as HTMLAnchorAttributes} {href} class={classes}>{@render content()}</a>
{:else}
  <button type="button" {...rest} class={classes} disabled={disabled || busy} aria-busy={busy}>
    {@render content()}
  </button>
{/if}

<style>
  .button {
    display: inline-flex;
    align-items: center;
    justify-content: center;
    gap: var(--s2);
    min-width: var(--tap);
    min-height: var(--tap);
    padding: var(--s1) var(--s4);
    border-radius: var(--radius);
    font-size: 0.9375rem;
    font-weight: 600;
    line-height: 1.2;
    text-decoration: none;
    user-select: none;
    transition:
      background 0.12s,
      opacity 0.12s;
  }
  .button:active:not(:disabled) {
    opacity: 0.7;
  }
  .button:disabled:not([aria-busy='true']) {
    opacity: 0.4;
  }
  .wide {
    width: 100%;
  }
  .round {
    flex: none;
    width: var(--tap);
    padding: 0;
    border-radius: 50%;
  }
  .primary {
    background: var(--accent);
    color: var(--on-accent);
  }
  .secondary {
    background: color-mix(in srgb, var(--text) 8%, transparent);
    color: var(--text);
  }
  .ghost {
    color: var(--text-2);
  }
  .danger {
    background: var(--danger-soft);
    color: var(--danger);
  }
  @media (hover: hover) {
    .secondary:hover:not(:disabled) {
      background: color-mix(in srgb, var(--text) 12%, transparent);
    }
    .ghost:hover:not(:disabled) {
      background: color-mix(in srgb, var(--text) 8%, transparent);
    }
    .primary:hover:not(:disabled) {
      background: color-mix(in srgb, var(--accent) 86%, var(--bg));
    }
  }
</style>
