<!-- The tree of a session's folders, and in its place what a search finds. -->
<script lang="ts">
  import type { Session } from '$lib/api/types'
  import { baseName } from '$lib/session/labels'
  import Segmented from '$lib/ui/Segmented.svelte'
  import { untrack } from 'svelte'
  import Branch from './Branch.svelte'
  import type { Folders } from './folders'
  import { followFiles } from './follow.svelte'
  import Results from './Results.svelte'

  const { folders, session, shown }: { folders: Folders; session: Session; shown: boolean } = $props()

  const KINDS = [
    { value: 'names', label: 'Names' },
    { value: 'text', label: 'Text' },
  ] as const
  let kind = $state<'names' | 'text'>('names')
  let query = $state('')
  let changes = $state(0)
  let results = $state<HTMLElement>()
  const label = $derived(kind === 'names' ? 'Find a file' : 'Search in files')

  followFiles(
    untrack(() => folders),
    () => shown && changes++,
  )
  let wasShown = untrack(() => shown)
  $effect(() => {
    if (shown && !wasShown) untrack(() => changes++)
    wasShown = shown
  })

  function onsubmit(event: SubmitEvent) {
    event.preventDefault()
    if (kind === 'names') results?.querySelector<HTMLElement>('[aria-busy=false] a')?.click()
    else if (document.activeElement instanceof HTMLElement) document.activeElement.blur()
  }
</script>

<form role="search" {onsubmit}>
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    maxlength="500"
    autocapitalize="off"
    autocomplete="off"
    autocorrect="off"
    spellcheck="false"
    bind:value={query}
  />
  <Segmented label="Look for" options={KINDS} value={kind} onchange={(value) => (kind = value)} />
</form>
<div class="list" bind:this={results}>
  {#if query.trim()}
    {#key kind}<Results {folders} {kind} {query} />{/key}
  {:else}
    <ul aria-label="Folders">
      <Branch {folders} {changes} path="" name={baseName(session.spec.dir)} depth={0} />
      {#each session.spec.extra_dirs ?? [] as dir (dir)}
        <Branch {folders} {changes} path={dir} name={dir} depth={0} />
      {/each}
    </ul>
  {/if}
</div>

<style>
  form {
    display: flex;
    gap: var(--s2);
    padding: var(--s2) var(--s3);
  }
  input {
    flex: 1;
    min-width: 0;
    height: var(--tap);
    padding: 0 var(--s3);
    border: 0;
    border-radius: var(--radius);
    outline-offset: -2px;
    appearance: none;
    background: var(--fill);
  }
  .list {
    flex: 1;
    min-height: 0;
    padding-bottom: var(--s3);
    overflow: hidden auto;
    overscroll-behavior: contain;
  }
  ul {
    padding: 0;
    list-style: none;
  }
</style>
