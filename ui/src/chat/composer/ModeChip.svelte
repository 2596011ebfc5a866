<!-- The mode. Its name is never cut short: where room runs out, it wraps. -->
<script lang="ts">
  import { modes } from '$lib/session/labels'
  import Menu from '$lib/ui/Menu.svelte'
  import ClipboardList from '@lucide/svelte/icons/clipboard-list'
  import Hand from '@lucide/svelte/icons/hand'
  import Pencil from '@lucide/svelte/icons/pencil'
  import Sparkles from '@lucide/svelte/icons/sparkles'
  import Zap from '@lucide/svelte/icons/zap'
  import type { Mode } from '../wire'

  const { mode, offered, onchange }: { mode: Mode; offered: Mode[]; onchange: (mode: Mode) => unknown } = $props()

  const ICONS = { ask: Hand, accept_edits: Pencil, plan: ClipboardList, auto: Sparkles, yolo: Zap }
  const Icon = $derived(ICONS[mode] ?? Hand)
  const items = $derived(
    offered.map((other) => ({
      ...modes[other],
      icon: ICONS[other],
      checked: other === mode,
      danger: other === 'yolo',
      onselect: () => onchange(other),
    })),
  )
</script>

<span class={['mode', mode]}>
  <Menu label="Mode" {items}>
    {#snippet trigger()}<Icon size={16} /><span class="label">{modes[mode]?.label ?? mode}</span>{/snippet}
  </Menu>
</span>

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
