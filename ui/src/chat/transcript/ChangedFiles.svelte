<script lang="ts">
  import { baseName } from '$lib/session/labels'
  import Fold from '../Fold.svelte'
  import { plural, relative } from '../format'
  import { useSource } from '../source'
  import DiffStat from '../tools/DiffStat.svelte'
  import DiffView from '../tools/DiffView.svelte'
  import Revealed from '../tools/Revealed.svelte'
  import type { Diff } from '../wire'
  import { changedFiles, totals } from './summary'

  interface Props {
    diffs: Diff[]
    /** Files that changed and are not among the diffs. */
    more?: number
    verb?: string
    /** The list starts open up to this many files. */
    few?: number
  }
  const { diffs, more = 0, verb = 'changed', few = 4 }: Props = $props()

  const source = useSource()
  const files = $derived(changedFiles(diffs))
  let open = $derived(files.length <= few)
</script>

<div class="changes" role="group" aria-label="Changed files">
  <Fold bind:open>
    {#snippet head()}
      <b>{plural(files.length + more, 'file')} {verb}{more ? `, ${files.length} shown` : ''}</b>
      <DiffStat {...totals(files)} />
    {/snippet}
    {#each files as file (file.path)}
      <div class="file">
        <Fold>
          {#snippet head()}
            <span class="path">
              <Revealed text={baseName(file.path)} />
              <small><Revealed text={relative(file.path, source.dir).replace(/\/?[^/]*$/, '')} /></small>
            </span>
            {#if file.diffs.at(-1)?.change === 'delete'}<small>deleted</small>{/if}
            <DiffStat added={file.added} removed={file.removed} />
          {/snippet}
          {#each file.diffs as diff, at (at)}<div class="diff"><DiffView {diff} named={false} /></div>{/each}
        </Fold>
      </div>
    {/each}
  </Fold>
</div>

<style>
  .changes {
    margin-top: var(--s3);
    padding: 0 var(--s3);
    flex: none;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  b {
    flex: 1;
    color: var(--text);
    font-weight: 600;
  }
  .file,
  .diff {
    margin: 0 calc(-1 * var(--s3));
    border-top: 1px solid var(--line);
  }
  .file {
    padding: 0 var(--s3);
  }
  .diff {
    padding-top: var(--s1);
  }
  .path {
    flex: 1;
    padding: var(--s1) 0;
    color: var(--text);
    overflow-wrap: anywhere;
  }
  small {
    margin-left: var(--s1);
    color: var(--text-3);
    font-size: var(--text-xs);
  }
</style>
