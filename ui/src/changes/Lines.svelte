<!-- @component A text file's hunks, the context between them, and what features show under a line. -->
<script lang="ts">
  import Slot from '$lib/features/Slot.svelte'
  import { untrack } from 'svelte'
  import type { Highlighter } from '../chat/markdown/highlight'
  import Code from './Code.svelte'
  import GapBar from './GapBar.svelte'
  import Near from './Near.svelte'
  import type { Opened } from './opened.svelte'
  import { chunks, LINE_HEIGHT, linesBetween, rowsOf, type DiffFile, type Range, type Row } from './rows'
  import Selected from './Selected.svelte'
  import { selecting } from './selecting'
  import type { View } from './view.svelte'

  const { view, opened, listed }: { view: View; opened: Opened; listed: DiffFile } = $props()

  const ROWS_AT_ONCE = 60
  const file = $derived(opened.file)
  const path = $derived(file.path)
  const pins = $derived(view.pinsIn(listed))
  const inHunk = (line: number) => file.hunks?.some((h) => line >= h.new_start && line < h.new_start + h.new_lines)
  // As text, so that pins which stay where they are do not lay the file out again.
  const outside = $derived(pins.flatMap(({ side, line }) => (side === 'new' && !inHunk(line) ? [line] : [])).join(' '))
  const around = $derived(outside ? outside.split(' ').map((line): Range => [+line - 2, +line + 2]) : [])
  const rows = $derived(rowsOf(file, opened.content, [...opened.shown, ...around]))

  const marked = $derived(view.marked?.path === path ? view.marked : undefined)
  const selection = $derived(marked && view.selection)
  const chosen = $derived(new Set<Row>(marked ? linesBetween(rows, marked.anchor, marked.end) : []))
  const last = $derived(selection && `${selection.side}:${selection.to}`)
  const pinned = $derived(new Set(pins.map(({ side, line }) => `${side}:${line}`)))
  const sought = $derived(view.target?.path === path && `${view.target.side ?? 'new'}:${view.target.line}`)
  let highlight = $state.raw<Highlighter>()

  $effect(() => {
    const waiting = opened
    if (outside && file.lines) untrack(() => waiting.fetchContent(view.remote))
  })
  $effect(() => {
    const language = path.split(/[./]/).at(-1)!.toLowerCase()
    import('../chat/markdown/highlight')
      .then(async ({ highlighterFor }) => (highlight = await highlighterFor(language)))
      .catch(() => {})
  })

  function select(anchor: string, end: string, done: boolean) {
    const all = linesBetween(rows, anchor, end)
    const kept = all.filter(({ type }) => type !== 'removed')
    const lines = kept.length ? kept : all
    if (!lines[0]) return view.clearSelection()
    view.marked = { path, anchor, end }
    view.selection = done
      ? {
          path,
          side: kept.length ? 'new' : 'old',
          from: lines[0].number,
          to: lines.at(-1)!.number,
          near: lines[0].near,
          lines: lines.map(({ text }) => text),
          current: listed.current && kept.length > 0,
        }
      : undefined
  }

  const keys = () => rows.flatMap(({ type, key }) => (type === 'gap' ? [] : [key]))
  const gestures = selecting({ keys, marked: () => marked, select, clear: () => view.clearSelection() })
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div
  role="group"
  aria-label="Lines"
  tabindex="0"
  {@attach gestures}
  style:--digits={String(Math.max(file.lines ?? 0, file.removed, 100)).length}
>
  {#each chunks(rows, ROWS_AT_ONCE) as block, at (at)}
    <Near
      height={block.length * LINE_HEIGHT}
      eager={at === 0}
      keep={block.some(({ key }) => key === sought || key === last || key === marked?.anchor || key === marked?.end)}
    >
      {#each block as row (row.key)}
        {#if row.type === 'gap'}
          <GapBar
            gap={row}
            lines={file.lines ?? 0}
            onshow={(range) => opened.show(view.remote, range)}
            onrevert={listed.locked ? undefined : (hunk) => view.revert(file, hunk)}
          />
        {:else}
          <Code line={row} {highlight} selected={chosen.has(row)} />
          {#if row.key === last || pinned.has(row.key)}
            {const here = $derived(row.key === last ? selection : undefined)}
            {const place = $derived({ path, side: row.type === 'removed' ? 'old' : 'new', line: row.number } as const)}
            {#if here}<Selected {view} {file} selection={here} />{/if}
            <Slot
              name="underLine"
              props={{ machine: view.machine, session: view.session, review: view, place, selection: here }}
            />
          {/if}
        {/if}
      {/each}
    </Near>
  {/each}
</div>

<style>
  div {
    outline-offset: -2px;
  }
</style>
