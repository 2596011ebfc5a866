<!-- What a query finds, by name or in the text of files. -->
<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import type { Problem, Schemas } from '$lib/api/types'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { plural } from '../chat/format'
  import { citationOf } from './citations'
  import type { Folders } from './folders'
  import { fileHref } from './open'
  import PathList from './PathList.svelte'

  const { folders, kind, query }: { folders: Folders; kind: 'names' | 'text'; query: string } = $props()

  let found = $state.raw<Partial<Schemas['FileMatches'] & Schemas['TextMatches']>>()
  let problem = $state.raw<Problem>()
  let busy = $state(true)
  const cited = $derived(citationOf(query.trim()))
  const matches = $derived(found?.matches ?? [])
  const notes = $derived([
    (!found || found.stale) && !problem && 'Looking…',
    found && !found.stale && !found.paths?.length && !matches.length && 'Nothing found. Ignored files are left out.',
    found?.more && 'There are more matches. Type more to narrow them.',
    found?.partial && 'There are too many files to look at them all.',
    found?.skipped && `Not searched: ${plural(found.skipped, 'file')} over 4 MiB.`,
  ])

  $effect(() => {
    const abort = new AbortController()
    const [words, byName] = [kind === 'names' ? cited.path || query : query, kind === 'names']
    const look = async () => {
      try {
        const answer = await (byName ? folders.find(words, abort.signal) : folders.search(words, abort.signal))
        if (abort.signal.aborted) return
        found = answer
        problem = undefined
        if (answer.stale) timer = setTimeout(look, 700)
      } catch (error) {
        if (abort.signal.aborted) return
        found = undefined
        problem = problemOf(error)
      }
      busy = false
    }
    let timer = setTimeout(look, byName ? 30 : 300)
    busy = true
    return () => {
      abort.abort()
      clearTimeout(timer)
    }
  })
</script>

<div role="group" aria-label="Results" aria-busy={busy}>
  {#if problem}<ProblemNote {problem} />{/if}
  {#if found?.paths}<PathList paths={found.paths} line={cited.line} last={cited.last} />{/if}
  {#each matches as { path, line, before, text, after }, at (at)}
    {#if path !== matches[at - 1]?.path}<h2>{path}</h2>{/if}
    <a href={fileHref(path, line)}>
      <small>{line}</small>
      <span>{before}<mark>{text}</mark>{after}</span>
    </a>
  {/each}
  <p role="status">{notes.filter(Boolean).join(' ')}</p>
</div>

<style>
  h2,
  p {
    padding: var(--s3) var(--s4) var(--s1);
    font-size: var(--text-s);
    overflow-wrap: anywhere;
  }
  h2 {
    font-weight: 550;
  }
  p,
  small {
    color: var(--text-3);
  }
  a {
    display: flex;
    gap: var(--s2);
    align-items: center;
    min-height: var(--tap);
    padding: 0 var(--s4);
    outline-offset: -2px;
    font: var(--text-xs) / 1.5 var(--mono);
    text-decoration: none;
  }
  small {
    min-width: 4ch;
    font: inherit;
    text-align: right;
  }
  span {
    max-height: 3em;
    overflow: hidden;
    overflow-wrap: anywhere;
  }
  mark {
    border-radius: 3px;
    background: var(--attention-soft);
    color: var(--attention);
    font-weight: 600;
  }
</style>
