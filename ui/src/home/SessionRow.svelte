<script lang="ts">
  import BellOff from '@lucide/svelte/icons/bell-off'
  import GitBranch from '@lucide/svelte/icons/git-branch'
  import { draftOf } from '$lib/machine/draft'
  import { firstFiller } from '$lib/features/registry'
  import { localTimes } from '$lib/local-times'
  import { machines } from '$lib/machine/machines.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import { projectOf, standingOf, titleOf } from '$lib/session/labels'
  import SessionMenu from '$lib/session/SessionMenu.svelte'
  import StatusDot from '$lib/session/StatusDot.svelte'
  import { ago, clock, duration } from '$lib/time.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import { runningSince } from './arrange'
  import type { Listed } from './overview.svelte'

  /** `grouped` says that a heading above already names the project. */
  const { entry, grouped }: { entry: Listed; grouped?: boolean } = $props()
  const { machine, session } = $derived(entry)
  const standing = $derived(standingOf(session))
  const href = $derived(sessionPath(machine, session.id))
  const drafted = $derived(!draftOf(machine, session.id).empty)

  const pause = $derived(session.pauses?.[0])
  const wording = $derived(pause && firstFiller('pauseLine', { machine, session, pause }))
  const news = $derived.by(() => {
    const running = session.turn && !session.turn.outcome
    if (standing === 'working') return running ? session.turn?.step || 'Thinking' : 'Starting'
    if (standing === 'asking') return session.asks?.[0]?.call?.title
    return pause && localTimes(pause.detail)
  })
  const facts = $derived(
    [
      machine.agents.value?.find(({ name }) => name === session.spec.agent)?.title ?? session.spec.agent,
      machines.several && (machine.offline ? `${machine.name} (offline)` : machine.name),
      session.queue?.length && standing !== 'working' && `${session.queue.length} queued`,
    ].filter(Boolean),
  )
  // The clock of an offline machine's turn stops at what is known.
  const elapsed = () => (machine.offline ? machine.sessions.currentAt : clock.now) - Date.parse(runningSince(session))
</script>

<li class={[standing, { current: router.path === href }]}>
  <a {href} aria-current={router.path === href ? 'page' : undefined}>
    <span class="dot"><StatusDot {session} /></span>
    <span class="title truncate">{titleOf(session)}</span>
    <span class="time">{standing === 'working' ? duration(elapsed()) : ago(entry.active)}</span>
    {#if pause && wording}
      <span class="news truncate"><Lazy load={wording.load} props={{ machine, session, pause }} optional /></span>
    {:else if news}
      <span class="news truncate">{news}</span>
    {/if}
    <span class="facts truncate">
      {#if session.muted}<BellOff size={12} aria-label="Muted" role="img" />{/if}
      {#if drafted}<i>Draft</i> ·{/if}
      {#if session.spec.mode === 'yolo'}<b>Yolo</b> ·{/if}
      {#if !grouped}{projectOf(session)} ·{/if}
      {#if session.branch}<GitBranch size={12} /> {session.branch} ·{/if}
      {facts.join(' · ')}
    </span>
  </a>
  <span class="menu"><SessionMenu {machine} {session} label="Options for {titleOf(session)}" /></span>
</li>

<style>
  li {
    position: relative;
    display: flex;
    align-items: flex-start;
    border-radius: var(--radius);
  }
  a {
    display: grid;
    flex: 1;
    grid-template-columns: 22px minmax(0, 1fr) auto;
    align-items: center;
    gap: 1px 0;
    min-width: 0;
    padding: 10px 0 10px var(--s3);
    border-radius: inherit;
    outline-offset: -2px;
    line-height: 1.4;
    text-decoration: none;
  }
  .dot {
    display: flex;
  }
  .title {
    font-weight: 500;
  }
  :is(.unread, .asking) .title {
    font-weight: 650;
  }
  .time {
    padding-left: var(--s2);
    color: var(--text-3);
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
  }
  .news,
  .facts {
    grid-column: 2 / -1;
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  .news {
    color: var(--text-2);
  }
  .trouble .news,
  b {
    color: var(--danger);
  }
  .facts :global(svg) {
    vertical-align: -1px;
  }
  .menu {
    display: flex;
  }
  .menu > :global(button) {
    color: var(--text-3);
  }
  .current,
  li:has(> a:active) {
    background: var(--fill-strong);
  }
  @media (hover: hover) {
    a {
      padding-right: var(--s3);
      font-size: 0.9375rem;
    }
    li:hover:not(.current) {
      background: var(--fill);
    }
    /* With a mouse, the menu takes the place of the time when it is wanted. */
    .menu {
      position: absolute;
      top: -2px;
      right: 0;
    }
    li:not(:hover, :has(:focus-visible, [aria-expanded='true'])) > .menu > :global(button) {
      opacity: 0;
    }
    li:is(:hover, :has(:focus-visible, [aria-expanded='true'])) .time {
      min-width: var(--s6);
      visibility: hidden;
    }
  }
</style>
