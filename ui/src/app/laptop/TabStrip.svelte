<script lang="ts">
  import X from '@lucide/svelte/icons/x'
  import { untrack } from 'svelte'
  import { titleOf } from '$lib/session/labels'
  import StatusDot from '$lib/session/StatusDot.svelte'
  import { here } from '../here.svelte'
  import { tabs } from './tabs.svelte'

  $effect(() => {
    const { machine, id } = here
    if (machine && id) untrack(() => tabs.open(machine.key, id))
  })
</script>

{#if tabs.all.length > 0}
  <nav aria-label="Tabs">
    {#each tabs.all as { path, session }, i (path)}
      <div class={{ current: i === tabs.current }}>
        <a
          href={path}
          title={titleOf(session)}
          aria-current={i === tabs.current ? 'page' : undefined}
          onauxclick={(event) => {
            if (event.button !== 1) return
            event.preventDefault()
            tabs.close(i)
          }}
        >
          <StatusDot {session} />
          <span class="truncate">{titleOf(session)}</span>
        </a>
        <button type="button" aria-label="Close the tab {titleOf(session)}" onclick={() => tabs.close(i)}>
          <X size={14} />
        </button>
      </div>
    {/each}
  </nav>
{/if}

<style>
  nav {
    display: flex;
    flex: none;
    overflow-x: auto;
    background: var(--side);
    box-shadow: inset 0 -1px var(--line);
  }
  div {
    display: flex;
    flex: 0 1 14rem;
    align-items: center;
    min-width: 7rem;
    border-right: 1px solid var(--line);
    color: var(--text-3);
    font-size: 0.8125rem;
    font-weight: 500;
  }
  div:hover {
    color: var(--text);
  }
  .current {
    background: var(--bg);
    color: var(--text);
  }
  a {
    display: flex;
    flex: 1;
    align-items: center;
    gap: var(--s2);
    min-width: 0;
    height: var(--tap);
    padding-left: var(--s3);
    outline-offset: -2px;
    text-decoration: none;
  }
  button {
    display: grid;
    place-items: center;
    width: var(--tap);
    height: var(--tap);
    border-radius: var(--radius-s);
  }
  @media (pointer: fine) {
    button {
      width: 26px;
      height: 26px;
      margin: 0 6px 0 2px;
    }
    button:hover {
      background: var(--fill-strong);
    }
  }
</style>
