<!-- @component One file: a head that stays in sight, and its difference unless it is folded. -->
<script lang="ts">
  import Menu, { type MenuItem } from '$lib/ui/Menu.svelte'
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import FileText from '@lucide/svelte/icons/file-text'
  import Undo2 from '@lucide/svelte/icons/undo-2'
  import { tick } from 'svelte'
  import DiffStat from '../chat/tools/DiffStat.svelte'
  import Revealed from '../chat/tools/Revealed.svelte'
  import { openFile } from '../files/open'
  import Body from './Body.svelte'
  import Near from './Near.svelte'
  import { bodyHeight, type DiffFile } from './rows'
  import type { View } from './view.svelte'

  const { view, file, eager }: { view: View; file: DiffFile; eager: boolean } = $props()

  const CHANGES = { add: 'new', delete: 'deleted', rename: 'renamed', modify: '' }
  const open = $derived(view.isOpen(file))
  const slash = $derived(file.path.lastIndexOf('/'))
  const detail = $derived(
    [CHANGES[file.change], file.fold, file.path.slice(0, Math.max(0, slash))].filter(Boolean).join(' · '),
  )
  const items: MenuItem[] = $derived([
    ...(file.change === 'delete' ? [] : [{ label: 'Open file', icon: FileText, onselect: () => openFile(file.path) }]),
    { label: 'Revert file', hint: file.locked, icon: Undo2, danger: true, onselect: () => view.revert(file) },
  ])
  let article: HTMLElement

  // Folding a file from far down in it would leave the screen on some later file.
  async function stayHere() {
    await tick()
    article.scrollIntoView({ block: 'nearest' })
  }

  function toggle() {
    view.setOpen(file, !open)
    if (!open) void stayHere()
  }

  function mark(viewed: boolean) {
    void view.setViewed(file, viewed)
    if (viewed) void stayHere()
  }
</script>

<article aria-label={file.path} data-path={file.path} bind:this={article}>
  <div class="head">
    <button type="button" aria-expanded={open} onclick={toggle}>
      <span class={['chevron', { open }]}><ChevronRight size={16} /></span>
      <span class="name">
        <b class="truncate"><Revealed text={file.path.slice(slash + 1)} /></b>
        {#if detail}<small class="truncate"><Revealed text={detail} /></small>{/if}
      </span>
      {#if file.added + file.removed}<DiffStat added={file.added} removed={file.removed} />{/if}
    </button>
    <label title="Viewed">
      <input
        type="checkbox"
        aria-label="Viewed"
        checked={view.isViewed(file)}
        onchange={({ currentTarget }) => mark(currentTarget.checked)}
      />
    </label>
    <Menu label="File actions" {items} />
  </div>
  {#if open}
    <Near height={bodyHeight(file)} {eager} keep={view.holds(file)}>
      <Body {view} listed={file} />
    </Near>
  {/if}
</article>

<style>
  article {
    border-bottom: 1px solid var(--line);
    background: var(--surface);
  }
  .head {
    position: sticky;
    top: 0;
    z-index: 1;
    display: flex;
    background: var(--side);
    box-shadow: 0 1px var(--line);
  }
  button {
    display: flex;
    flex: 1;
    align-items: center;
    gap: var(--s2);
    min-width: 0;
    min-height: var(--tap);
    padding-left: var(--s2);
    outline-offset: -2px;
    text-align: start;
  }
  .chevron {
    display: flex;
    color: var(--text-3);
  }
  .open {
    rotate: 90deg;
  }
  .name {
    display: grid;
    flex: 1;
    min-width: 0;
    line-height: 1.25;
  }
  b {
    font-size: var(--text-s);
    font-weight: 600;
  }
  small {
    color: var(--text-3);
    font-size: var(--text-xs);
  }
  label {
    display: grid;
    flex: none;
    place-items: center;
    width: var(--tap);
    cursor: pointer;
  }
  input {
    width: 20px;
    height: 20px;
    margin: 0;
    accent-color: var(--accent);
  }
</style>
