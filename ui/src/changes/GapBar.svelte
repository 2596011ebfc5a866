<!-- @component The way to lines that are hidden, and the top of the hunk below them. -->
<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import ArrowDownFromLine from '@lucide/svelte/icons/arrow-down-from-line'
  import ArrowUpFromLine from '@lucide/svelte/icons/arrow-up-from-line'
  import Undo2 from '@lucide/svelte/icons/undo-2'
  import UnfoldVertical from '@lucide/svelte/icons/unfold-vertical'
  import { plural } from '../chat/format'
  import Revealed from '../chat/tools/Revealed.svelte'
  import type { Gap, Range } from './rows'

  interface Props {
    gap: Gap
    /** How many the file has. */
    lines: number
    onshow: (range: Range) => unknown
    onrevert?: (hunk: number) => unknown
  }
  const { gap, lines, onshow, onrevert }: Props = $props()

  const STEP = 20
  const [from, to] = $derived(gap.hidden ?? [1, 0])
  const count = $derived(to - from + 1)
  const reverting = new Task()
</script>

<div class="gap">
  {#if count > STEP * 1.5}
    {#if from > 1}
      <IconButton
        icon={ArrowDownFromLine}
        label="Show the next {STEP} lines"
        onclick={() => onshow([from, from + STEP - 1])}
      />
    {/if}
    {#if to < lines || from === 1}
      <IconButton
        icon={ArrowUpFromLine}
        label="Show the previous {STEP} lines"
        onclick={() => onshow([to - STEP + 1, to])}
      />
    {/if}
  {:else if count}
    <IconButton icon={UnfoldVertical} label="Show {plural(count, 'line')}" onclick={() => onshow([from, to])} />
  {/if}
  <span class="truncate"><Revealed text={gap.heading ?? (count ? plural(count, 'unchanged line') : '')} /></span>
  {#if gap.hunk && onrevert}
    <IconButton
      icon={Undo2}
      label="Revert this change"
      busy={reverting.busy}
      onclick={() => reverting.run(() => onrevert(gap.hunk!))}
    />
  {/if}
</div>

<style>
  .gap {
    display: flex;
    align-items: center;
    color: var(--text-3);
    font: var(--text-xs) var(--mono);
  }
  .gap:not(:first-child) {
    border-top: 1px dashed var(--line);
  }
  .gap :global(svg) {
    width: 16px;
    height: 16px;
    color: var(--text-3);
  }
  span {
    flex: 1;
    padding-left: var(--s2);
  }
</style>
