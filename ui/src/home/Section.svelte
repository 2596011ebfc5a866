<!-- @component A heading over rows. A long project shows its latest sessions and its unread ones until it is expanded. -->
<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus'
  import { projectPath } from '$lib/paths'
  import { folderOf, standingOf } from '$lib/session/labels'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { overview, type Listed } from './overview.svelte'
  import SessionRow from './SessionRow.svelte'

  const { title, entries, project }: { title: string; entries: Listed[]; project?: string } = $props()
  const latest = 4
  const shown = $derived(
    project && !overview.expanded[`:${project}`] && entries.length > latest + 1
      ? entries.filter(({ session }, i) => i < latest || standingOf(session) !== 'idle')
      : entries,
  )
  const launch = ({ machine, session }: Listed) =>
    `/app/new?${new URLSearchParams({ machine: machine.key, dir: folderOf(session), workspace: session.workspace ?? '' })}`
</script>

{#if entries[0]}
  <section aria-label={title}>
    <div>
      <h2 class="truncate">
        {#if project}<a href={projectPath(entries[0].machine, folderOf(entries[0].session))}>
            {title}
          </a>{:else}{title}{/if}
      </h2>
      {#if project}<IconButton icon={Plus} label="New session in {title}" href={launch(entries[0])} />{/if}
    </div>
    <ul>
      {#each shown as entry (entry.key)}<SessionRow {entry} grouped={!!project} />{/each}
    </ul>
    {#if shown.length < entries.length}
      <button type="button" onclick={() => (overview.expanded[`:${project}`] = true)}>
        Show {entries.length - shown.length} more
      </button>
    {/if}
  </section>
{/if}

<style>
  div {
    display: flex;
    align-items: center;
    justify-content: space-between;
    min-height: var(--s6);
    padding-left: var(--s3);
  }
  h2 {
    color: var(--text-3);
    font-size: 0.8125rem;
    font-weight: 650;
  }
  a {
    display: block;
    min-width: var(--tap);
    outline-offset: -2px;
    line-height: var(--tap);
    text-decoration: none;
  }
  a::after {
    content: ' ›' / '';
  }
  ul {
    padding: 0;
    list-style: none;
  }
  button {
    min-height: var(--tap);
    padding: 0 var(--s3) 0 34px;
    color: var(--text-2);
    font-size: var(--text-s);
    font-weight: 500;
  }
  @media (max-width: 899.98px) {
    div {
      padding: 0 1px 0 var(--s2);
    }
    ul {
      overflow: hidden;
      border: 1px solid var(--line);
      border-radius: var(--radius-l);
      background: var(--surface);
    }
    ul > :global(li) {
      border-radius: 0;
    }
    ul > :global(li + li) {
      border-top: 1px solid var(--line);
    }
  }
</style>
