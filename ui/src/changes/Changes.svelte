<!-- @component A session's changes as one diff. Features add to it through the slots of seam.ts. -->
<script lang="ts">
  import type { Slots } from '$lib/features/feature'
  import Slot from '$lib/features/Slot.svelte'
  import { router } from '$lib/router.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import FileDiff from '@lucide/svelte/icons/file-diff'
  import { onMount, untrack } from 'svelte'
  import { plural } from '../chat/format'
  import File from './File.svelte'
  import Near from './Near.svelte'
  import { SCOPES } from './remote'
  import { BAR_HEIGHT, bodyHeight, chunks, type DiffFile } from './rows'
  import { showScope } from './scope'
  import { scrollTo } from './scroll'
  import Toolbar from './Toolbar.svelte'
  import { View } from './view.svelte'

  const { machine, session }: Slots['views'] = $props()

  const FILES_AT_ONCE = 25
  const NOTHING = {
    uncommitted: 'Everything is committed.',
    branch: 'This branch has nothing that its base lacks.',
    turn: 'No turn has changed a file.',
    unseen: 'Nothing has changed since you last looked.',
  }

  const view = untrack(() => new View(machine, () => session))
  const scope = $derived(SCOPES.find((name) => name === router.query.get('scope')) ?? 'uncommitted')
  const turn = $derived(Math.max(0, parseInt(router.query.get('turn') ?? '')) || undefined)
  const progress = $derived(`${session.seq} ${session.status}`)
  const slot = $derived({ machine, session, review: view })
  const heightOf = (files: DiffFile[]) =>
    files.reduce((sum, file) => sum + BAR_HEIGHT + (view.isOpen(file) ? bodyHeight(file) : 0), 0)
  let scroller: HTMLElement
  let compared = untrack(() => progress)

  $effect(() => {
    const chosen = { scope, turn }
    untrack(() => view.choose(chosen))
  })
  $effect(() => {
    if (progress !== compared) untrack(() => view.stale())
    compared = progress
  })
  $effect(() => view.target && scrollTo(scroller, view.target, () => (view.target = undefined)))

  onMount(() => {
    const stops = ['changes', 'diff', 'files'].map((topic) => machine.onChanged(topic, () => view.stale()))
    return () => {
      for (const stop of stops) stop()
      view.close()
    }
  })

  function onvisibilitychange() {
    if (document.hidden) return view.leave()
    view.arrive()
    view.stale()
  }
</script>

<svelte:document {onvisibilitychange} />

<Toolbar {view} {scope} {turn} />
<div class="top"><Slot name="changesTop" props={slot} /></div>
<div class="scroller" data-scroller bind:this={scroller} aria-busy={!view.diff && !view.problem}>
  {#if view.problem}
    <div class="note">
      <ProblemNote problem={view.problem}><Button onclick={() => view.refresh()}>Try again</Button></ProblemNote>
    </div>
  {/if}
  {#if view.diff}
    {#each chunks(view.diff.files, FILES_AT_ONCE) as files, group (group)}
      <Near height={heightOf(files)} eager={group === 0} keep={files.some(view.holds)}>
        {#each files as file, at (file.path)}<File {view} {file} eager={group === 0 && at < 3} />{/each}
      </Near>
    {:else}
      <Empty icon={FileDiff} title="No changes">
        <p>{view.diff.repository || scope === 'unseen' ? NOTHING[scope] : NOTHING.turn}</p>
        {#if view.diff.repository && scope === 'uncommitted'}
          <Button onclick={() => showScope('branch')}>Show the whole branch</Button>
        {/if}
      </Empty>
    {/each}
    {#if view.diff.more}
      <div class="note">
        <Banner tone="attention">Over the limit, and not compared: {plural(view.diff.more, 'more file')}.</Banner>
      </div>
    {/if}
  {:else if !view.problem}
    <p class="note muted">Comparing…</p>
  {/if}
</div>
<div class="bar"><Slot name="changesBar" props={slot} /></div>

<style>
  .top {
    flex: none;
  }
  .scroller {
    flex: 1;
    min-height: 0;
    overflow: hidden auto;
    overscroll-behavior: contain;
    scroll-padding-top: var(--tap);
  }
  .note {
    padding: var(--s3);
  }
  .bar {
    display: none;
    flex: none;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
    padding: var(--s2) var(--s3) max(var(--s2), var(--safe-bottom));
    border-top: 1px solid var(--line);
  }
  .bar:has(:global(*)) {
    display: grid;
  }
  /* A comment is being written. */
  :global(:root.keyboard) .scroller:focus-within + .bar {
    display: none;
  }
</style>
