<!-- A file's text to read, with the way to its other parts and to the agent. -->
<script lang="ts">
  import { draftOf } from '$lib/machine/draft'
  import { place as inAddress } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import X from '@lucide/svelte/icons/x'
  import { flushSync, untrack } from 'svelte'
  import { bytes } from '../chat/format'
  import Code from './code/Code.svelte'
  import type { FileView, Folders } from './folders'
  import { wrapping } from './kept'
  import { nameLines, quote, type Lines } from './quote'
  import type { Reading } from './reading.svelte'

  interface Props {
    folders: Folders
    reading: Reading
    view: FileView
    /** The lines that the address names, as the file numbers them. */
    cited?: Lines
  }
  const { folders, reading, view, cited }: Props = $props()

  const text = $derived(view.text ?? '')
  const part = $derived(view.part)
  const firstLine = $derived(view.kind === 'binary' ? undefined : part ? part.first_line : 1)
  const offset = $derived(firstLine && firstLine - 1)
  const shift = ({ first, last }: Lines, by: number) => ({ first: first + by, last: last + by })
  const opening = untrack(() =>
    reading.side === 'line' && cited && firstLine ? shift(cited, 1 - firstLine) : undefined,
  )
  let marked = $state.raw(opening)
  let code: Code

  /** The line that the person is looking at. */
  export const place = () => marked?.first ?? code.middleLine()

  function ask(lines: Lines) {
    const draft = draftOf(folders.machine, folders.id)
    draft.change({ text: [draft.text.trimEnd(), quote(view.path, text, lines, offset)].filter(Boolean).join('\n\n') })
    marked = undefined
    const field = document.querySelector<HTMLTextAreaElement>('[data-dock] .composer textarea')
    if (!field?.getClientRects().length) inAddress('view').close()
    // iOS raises the keyboard only for a focus that is given during the tap.
    flushSync()
    field?.focus()
    field?.setSelectionRange(field.value.length, field.value.length)
    field?.scrollTo(0, field.scrollHeight)
  }
</script>

<Code
  {text}
  path={view.kind === 'binary' ? '' : view.path}
  {firstLine}
  wrap={wrapping.value && view.kind === 'text'}
  opensAt={reading.side === 'end' ? Infinity : opening?.first}
  bind:marked
  bind:this={code}
/>
{#if marked}
  {const lines = $derived(marked)}
  <div class="bar" role="group" aria-label="Selected lines">
    <IconButton icon={X} label="Clear the selection" onclick={() => (marked = undefined)} />
    <span class="truncate">
      {#if offset !== undefined}{lines.first === lines.last ? 'Line' : 'Lines'} {nameLines(shift(lines, offset))}{/if}
    </span>
    <Button onclick={() => ask(lines)}>Ask the agent</Button>
  </div>
{/if}
{#if part}
  <div class="bar" role="group" aria-label="Parts of the file">
    <Button variant="ghost" disabled={!part.from} onclick={reading.start}>Start</Button>
    <Button variant="ghost" disabled={!part.from} onclick={reading.earlier}>Earlier</Button>
    <span class="truncate at" title="{bytes(part.from)} to {bytes(part.to)}">
      {Math.floor((100 * part.to) / view.size)}%
    </span>
    <Button variant="ghost" disabled={part.to >= view.size} onclick={reading.later}>Later</Button>
    <Button variant="ghost" onclick={reading.end}>End</Button>
  </div>
{/if}

<style>
  .bar {
    display: flex;
    flex: none;
    align-items: center;
    padding: var(--s1);
    border-top: 1px solid var(--line);
    font-size: var(--text-s);
  }
  span {
    flex: 1;
  }
  .at {
    color: var(--text-3);
    text-align: center;
  }
</style>
