<!-- The mode. Its name is never cut short: where room runs out, it wraps. -->
<script lang="ts">
  import { modes } from '$lib/session/labels'
  import Lazy from '$lib/ui/Lazy.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import ClipboardList from '@lucide/svelte/icons/clipboard-list'
  import Hand from '@lucide/svelte/icons/hand'
  import Pencil from '@lucide/svelte/icons/pencil'
  import Shield from '@lucide/svelte/icons/shield-check'
  import Sparkles from '@lucide/svelte/icons/sparkles'
  import Zap from '@lucide/svelte/icons/zap'
  import type { Mode, Problem } from '../wire'

  interface Props {
    mode: Mode
    offered: Mode[]
    /** Why Contained cannot be chosen on this machine. */
    uncontained?: Problem
    onchange: (mode: Mode) => unknown
  }

  const { mode, offered, uncontained, onchange }: Props = $props()
  let explaining = $state(false)

  const ICONS = { ask: Hand, accept_edits: Pencil, plan: ClipboardList, auto: Sparkles, contained: Shield, yolo: Zap }
  const Icon = $derived(ICONS[mode] ?? Hand)
  const items = $derived(
    offered.map((other) => ({
      ...modes[other],
      icon: ICONS[other],
      checked: other === mode,
      danger: other === 'yolo',
      onselect: () => onchange(other),
      ...(other === 'contained' &&
        uncontained && { hint: 'Unavailable here. See why', onselect: () => (explaining = true) }),
    })),
  )
</script>

<span class={['mode', mode]}>
  <Menu label="Mode" {items}>
    {#snippet trigger()}<Icon size={16} /><span class="label">{modes[mode]?.label ?? mode}</span>{/snippet}
  </Menu>
</span>
{#if explaining && uncontained}
  <Lazy
    load={() => import('../../contain/Unavailable.svelte')}
    props={{ problem: uncontained, onclose: () => (explaining = false) }}
  />
{/if}

<style>
  .mode {
    display: flex;
  }
  .label {
    line-height: 1.1;
    text-align: start;
  }
  .yolo > :global(button) {
    color: var(--danger);
    font-weight: 700;
  }
</style>
