<!-- A folder of the tree. Its content is read when it opens, and again whenever `changes` goes up. -->
<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import type { Problem, Schemas } from '$lib/api/types'
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import File from '@lucide/svelte/icons/file'
  import FileSymlink from '@lucide/svelte/icons/file-symlink'
  import Folder from '@lucide/svelte/icons/folder'
  import FolderOpen from '@lucide/svelte/icons/folder-open'
  import { bytes } from '../chat/format'
  import Revealed from '../chat/tools/Revealed.svelte'
  import Branch from './Branch.svelte'
  import type { Folders } from './folders'
  import { fileHref } from './open'
  import Upload from './Upload.svelte'

  interface Props {
    folders: Folders
    path: string
    name: string
    depth: number
    changes: number
  }
  const { folders, path, name, depth, changes }: Props = $props()

  const AT_ONCE = 200
  const indent = (levels: number) => `${12 + 14 * Math.min(levels, 8)}px`
  const below = (name: string) => (path ? `${path}/${name}` : name)
  const open = $derived(!path || folders.unfolded.has(path))
  let listing = $state.raw<Schemas['FileListing']>()
  let problem = $state.raw<Problem>()
  let shown = $state(AT_ONCE)

  $effect(() => {
    if (!open) return
    void changes
    let current = true
    folders.list(path).then(
      (found) => current && ([listing, problem] = [found, undefined]),
      (error) => current && (problem = problemOf(error)),
    )
    return () => (current = false)
  })
</script>

{#snippet heading()}
  {#if open}<FolderOpen size={18} />{:else}<Folder size={18} />{/if}
  <b class="truncate"><Revealed text={name} /></b>
{/snippet}

<li>
  <div class="head">
    {#if path}
      <button
        class="row"
        type="button"
        aria-expanded={open}
        style:padding-left={indent(depth)}
        onclick={() => folders.unfolded.delete(path) || folders.unfolded.add(path)}
      >
        {@render heading()}
      </button>
    {:else}
      <div class="row" style:padding-left={indent(depth)}>{@render heading()}</div>
    {/if}
    {#if open}<Upload {folders} folder={path} {name} />{/if}
  </div>
  {#if open && problem}<ProblemNote {problem} />{/if}
  {#if open && listing}
    <ul>
      {#each listing.entries.slice(0, shown) as entry, at (entry.name.includes('\ufffd') ? at : entry.name)}
        {#if entry.folder}
          <Branch {folders} {changes} path={below(entry.name)} name={entry.name} depth={depth + 1} />
        {:else}
          <li>
            <a class="row" href={fileHref(below(entry.name))} style:padding-left={indent(depth + 1)}>
              {#if entry.link}<FileSymlink size={18} />{:else}<File size={18} />{/if}
              <span class="truncate"><Revealed text={entry.name} /></span>
              <small aria-hidden="true">{bytes(entry.size ?? 0)}</small>
            </a>
          </li>
        {/if}
      {/each}
    </ul>
    {#if listing.entries.length > shown}
      <Button variant="ghost" wide onclick={() => (shown += AT_ONCE)}>Show more of {name}</Button>
    {:else if listing.more || !listing.entries.length}
      <p style:padding-left={indent(depth + 1)}>
        {listing.more ? `${listing.more} more are not listed. Find them by name.` : 'This folder is empty.'}
      </p>
    {/if}
  {/if}
</li>

<style>
  ul {
    padding: 0;
    list-style: none;
  }
  .head {
    display: flex;
    padding-right: var(--s1);
  }
  .row {
    display: flex;
    flex: 1;
    gap: var(--s2);
    align-items: center;
    min-width: 0;
    min-height: var(--tap);
    padding-right: var(--s4);
    outline-offset: -2px;
    font-size: var(--text-s);
    text-align: left;
    text-decoration: none;
  }
  .row :global(svg) {
    color: var(--text-3);
  }
  b {
    font-weight: 550;
  }
  small {
    flex: none;
    margin-left: auto;
  }
  small,
  p {
    color: var(--text-3);
    font-size: var(--text-xs);
  }
  p {
    padding-block: var(--s2);
  }
  @media (hover: hover) {
    a:hover,
    button:hover {
      background: var(--fill);
    }
  }
</style>
