<!-- @component What differs in a file. It fetches the hunks that the list came without. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { bytes } from '../chat/format'
  import Revealed from '../chat/tools/Revealed.svelte'
  import Lines from './Lines.svelte'
  import Picture from './Picture.svelte'
  import { bodyHeight, type DiffFile } from './rows'
  import type { View } from './view.svelte'

  const { view, listed }: { view: View; listed: DiffFile } = $props()

  // A file that is only scrolled past is not asked for.
  const LINGER_MS = 40
  const MODES: Record<string, string> = { 100644: 'an ordinary file', 100755: 'executable', 120000: 'a link' }

  const opened = $derived(view.opened(listed))
  const file = $derived(opened.file)
  const sides = $derived(
    (['old', 'new'] as const).filter((side) => file.change !== (side === 'old' ? 'add' : 'delete')),
  )
  const sizes = $derived(sides.map((side) => bytes((side === 'old' ? file.old_size : file.size) ?? 0)))
  const notes = $derived(
    [
      file.old_path && `Renamed from ${file.old_path}.`,
      ...(listed.kind === file.kind ? (listed.remarks ?? []) : (file.remarks ?? [])),
      MODES[file.mode ?? ''] && (file.old_mode || file.mode === '100755') && `Now ${MODES[file.mode!]}.`,
      file.kind === 'binary' && `A binary file: ${sizes.join(' before, ')}${sizes.length > 1 ? ' after' : ''}.`,
      file.kind === 'text' && !file.size && !file.old_size && 'An empty file.',
      file.crlf && 'Its lines end in CRLF.',
    ].filter((note) => typeof note === 'string'),
  )

  $effect(() => {
    const waiting = opened
    if (waiting.whole) return
    const timer = setTimeout(() => waiting.fetch(view.remote), LINGER_MS)
    return () => clearTimeout(timer)
  })

  async function again() {
    view.clearSelection()
    await view.refresh()
    await (opened.whole ? opened.fetchContent(view.remote) : opened.fetch(view.remote))
  }
</script>

{#if notes.length}<p><Revealed text={notes.join(' ')} /></p>{/if}
{#if opened.task.problem}
  <ProblemNote problem={opened.task.problem}><Button onclick={again}>Try again</Button></ProblemNote>
{/if}
{#if !opened.whole}
  {#if !opened.task.problem}<p style:height="{bodyHeight(file)}px">Loading…</p>{/if}
{:else if file.kind === 'text'}
  <Lines {view} {opened} {listed} />
{:else if file.kind === 'picture'}
  <div class="pictures">
    {#each sides as side, at (file.version + side)}<Picture
        remote={view.remote}
        {file}
        {side}
        size={sizes[at]!}
      />{/each}
  </div>
{/if}

<style>
  p {
    padding: var(--s2) var(--s3);
    color: var(--text-3);
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }
  .pictures {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    gap: var(--s2);
    padding: var(--s3);
  }
</style>
