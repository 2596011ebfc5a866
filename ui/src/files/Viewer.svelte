<!-- One file: its header, and what suits its kind. -->
<script lang="ts">
  import { router } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Menu, { type MenuItem } from '$lib/ui/Menu.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import ArrowLeft from '@lucide/svelte/icons/arrow-left'
  import Code from '@lucide/svelte/icons/code'
  import Copy from '@lucide/svelte/icons/copy'
  import Download from '@lucide/svelte/icons/download'
  import Eye from '@lucide/svelte/icons/eye'
  import Pencil from '@lucide/svelte/icons/pencil'
  import Share from '@lucide/svelte/icons/share'
  import WrapText from '@lucide/svelte/icons/text-wrap'
  import { untrack } from 'svelte'
  import { copy } from '../chat/files'
  import Picture from '../chat/pictures/Picture.svelte'
  import Document, { renders } from './Document.svelte'
  import { unsavedEdit, wrapping } from './kept'
  import Editing from './Editing.svelte'
  import { parentOf, type Folders } from './folders'
  import { followFiles } from './follow.svelte'
  import { canShare, download, share } from './hand-over'
  import Header from './Header.svelte'
  import { filesHref } from './open'
  import PathList from './PathList.svelte'
  import { Reading } from './reading.svelte'
  import Source from './Source.svelte'

  const props: { folders: Folders; path: string; lines: string } = $props()

  const { folders, path: cited, lines } = untrack(() => ({ ...props }))
  const [first, last] = lines.split('-').map((number) => Math.max(0, parseInt(number)) || undefined)
  const reading = new Reading(folders, cited, first)
  const view = $derived(reading.view)
  const path = $derived(view?.path ?? cited)
  const edit = $derived(unsavedEdit(folders, path))
  const isFile = $derived(!!view && view.kind !== 'choice' && view.kind !== 'folder')
  let asSource = $state(!!first)
  let source = $state<Source>()
  const rendered = $derived(!!view && renders(view) && !asSource)

  const items: MenuItem[] = $derived([
    ...(view?.kind === 'text' ? [{ label: 'Edit', icon: Pencil, hint: view.read_only, onselect: beginEdit }] : []),
    { label: 'Download', icon: Download, onselect: () => download(folders, path) },
    ...(canShare() ? [{ label: 'Share', icon: Share, onselect: () => share(folders, path) }] : []),
    { label: 'Copy path', icon: Copy, onselect: () => attempt(() => copy(path)) },
  ])

  function beginEdit() {
    if (view?.read_only) return toast(`This file cannot be edited here. ${view.read_only}`)
    edit.value = { version: view?.version ?? '', text: view?.text ?? '', line: source?.place() }
  }

  void reading.refresh()
  followFiles(folders, () => reading.refresh())

  $effect(() => {
    if (view?.kind !== 'folder') return
    untrack(() => {
      folders.reveal(path)
      router.go(filesHref(), { replace: true })
    })
  })
</script>

{#if edit.value && (view || reading.problem)}
  <Editing {folders} {path} {view} {edit} onsaved={() => reading.refresh()} />
{:else}
  <Header {path} {view}>
    {#snippet start()}
      <IconButton
        icon={ArrowLeft}
        label="All files"
        href={filesHref()}
        onclick={() => folders.reveal(parentOf(path))}
      />
    {/snippet}
    {#if view && renders(view)}
      <IconButton
        icon={rendered ? Code : Eye}
        label={rendered ? 'Show source' : 'Show rendered'}
        onclick={() => (asSource = !asSource)}
      />
    {/if}
    {#if view?.kind === 'text' && !rendered}
      <IconButton
        icon={WrapText}
        label="Wrap lines"
        variant={wrapping.value ? 'secondary' : 'ghost'}
        aria-pressed={wrapping.value}
        onclick={() => (wrapping.value = !wrapping.value)}
      />
    {/if}
    {#if isFile}<Menu label="File actions" {items} />{/if}
  </Header>
  {#if reading.problem}
    <div class="problem">
      <ProblemNote problem={reading.problem}>
        {#if !view?.part}<Button busy={reading.busy} onclick={() => reading.refresh()}>Try again</Button>{/if}
      </ProblemNote>
    </div>
  {/if}
  {#if view?.kind === 'choice'}
    <div class="scrolls">
      <p>No file has exactly this path. It may be:</p>
      <PathList paths={view.choices ?? []} line={first} {last} />
    </div>
  {:else if view?.kind === 'picture'}
    <div class="scrolls picture">
      {#key view.version}<Picture {path} />{/key}
    </div>
  {:else if view && rendered}
    <Document {view} />
  {:else if view && isFile}
    {#if view.kind === 'binary'}<p>This file is not text. It begins with these bytes.</p>{/if}
    {#key view.part}
      <Source
        {folders}
        {reading}
        {view}
        cited={first ? { first, last: last ?? first } : undefined}
        bind:this={source}
      />
    {/key}
  {/if}
{/if}

<style>
  .problem,
  .picture,
  p {
    padding: var(--s3) var(--s4);
  }
  p {
    color: var(--text-3);
    font-size: var(--text-s);
  }
  .scrolls {
    flex: 1;
    min-height: 0;
    overflow: hidden auto;
  }
</style>
