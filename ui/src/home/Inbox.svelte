<!-- @component Every open ask of every machine, answerable in place. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import { machines } from '$lib/machine/machines.svelte'
  import { sessionPath } from '$lib/paths'
  import { projectOf, titleOf } from '$lib/session/labels'
  import AskCard from '../chat/asks/AskCard.svelte'
  import { overview } from './overview.svelte'
</script>

{#if overview.asks.length > 0}
  <section aria-label="Inbox">
    <h2 class={{ 'sr-only': overview.asks.length === 1 }}>Needs you <span>{overview.asks.length}</span></h2>
    {#each overview.asks as { key, machine, session, ask } (key)}
      <article aria-label={titleOf(session)}>
        <a href={sessionPath(machine, session.id, ask.id)}>
          <b class="truncate">{titleOf(session)}</b>
          <small class="truncate">
            {projectOf(session)}
            {#if machines.several}· {machine.name}{machine.offline ? ' (offline)' : ''}{/if}
          </small>
          <ChevronRight size={18} />
        </a>
        <AskCard {machine} {session} {ask} />
      </article>
    {/each}
  </section>
{/if}

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
  }
  h2:not(.sr-only) {
    display: flex;
    align-items: center;
    gap: var(--s2);
    padding: var(--s2) var(--s2) 0;
    color: var(--attention);
    font-size: 0.8125rem;
    font-weight: 650;
  }
  span {
    min-width: 20px;
    padding: 0 6px;
    border-radius: 10px;
    background: var(--attention-soft);
    line-height: 20px;
    text-align: center;
  }
  article {
    --shadow: 0 1px 3px #0000000f;
  }
  article + article {
    margin-top: var(--s3);
  }
  a {
    display: flex;
    align-items: center;
    gap: var(--s2);
    min-height: var(--tap);
    padding: 0 var(--s2);
    color: var(--text-3);
    text-decoration: none;
  }
  b {
    flex: 1 1 0;
    color: var(--text);
    font-weight: 600;
  }
  small {
    max-width: 45%;
    font-size: 0.8125rem;
  }
</style>
