<!-- The Files view: the file that the address names, or else the ways to find one. -->
<script lang="ts">
  import type { Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { router } from '$lib/router.svelte'
  import { untrack } from 'svelte'
  import Browser from './Browser.svelte'
  import { Folders } from './folders'
  import Viewer from './Viewer.svelte'

  const { machine, session }: { machine: Machine; session: Session } = $props()

  const folders = untrack(() => new Folders(machine, session.id))
  const path = $derived(router.query.get('file'))
  const lines = $derived(router.query.get('line') ?? '')
  let browsed = $state(false)

  $effect(() => {
    if (!path) browsed = true
  })
</script>

<!-- It stays behind an open file, and so keeps its place. -->
{#if browsed}
  <div class="pane" style:visibility={path ? 'hidden' : undefined}><Browser {folders} {session} shown={!path} /></div>
{/if}
{#each path ? [path] : [] as cited (`${lines} ${cited}`)}
  <div class="pane"><Viewer {folders} path={cited} {lines} /></div>
{/each}

<style>
  .pane {
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
  }
</style>
