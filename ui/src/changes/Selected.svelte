<!-- @component Under a selection: the ways to the turn that wrote its first line, and to the file. -->
<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import { sessionPath } from '$lib/paths'
  import Button from '$lib/ui/Button.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import FileText from '@lucide/svelte/icons/file-text'
  import X from '@lucide/svelte/icons/x'
  import { openFile } from '../files/open'
  import type { DiffFile } from './rows'
  import type { Selection } from './seam'
  import type { View } from './view.svelte'

  const { view, file, selection }: { view: View; file: DiffFile; selection: Selection } = $props()

  const verb = $derived(selection.side === 'old' ? 'Removed' : 'Written')
  const origin = $derived(view.remote.origin(file, selection.side, selection.from))
</script>

<div class="selected">
  <span class="origin">
    {#await origin then { turn, seq }}
      {#if turn}
        <Button variant="ghost" href="{sessionPath(view.machine, view.session.id)}?seq={seq}">
          {verb} in turn {turn}
        </Button>
      {:else}
        <small>Not {verb.toLowerCase()} in a known turn</small>
      {/if}
    {:catch error}
      <small>{problemOf(error).detail}</small>
    {/await}
  </span>
  {#if file.change !== 'delete'}
    <IconButton icon={FileText} label="Open the file here" onclick={() => openFile(file.path, selection.near)} />
  {/if}
  <IconButton icon={X} label="Clear the selection" onclick={() => view.clearSelection()} />
</div>

<style>
  .selected {
    display: flex;
    align-items: center;
    border-block: 1px solid var(--line);
    background: var(--bg);
  }
  .origin {
    flex: 1;
    min-width: 0;
  }
  small {
    display: block;
    padding: 0 var(--s3);
    color: var(--text-3);
  }
</style>
