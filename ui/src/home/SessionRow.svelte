<script lang="ts">
  import BellOff from '@lucide/svelte/icons/bell-off'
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
  import DiffStat from '../chat/tools/DiffStat.svelte'
  import { runningSince } from './arrange'
  import { digestOf, marksOf } from './digests'
  import type { Listed } from './overview.svelte'

  /** `grouped` says that a heading above already names the project. */
  const { entry, grouped }: { entry: Listed; grouped?: boolean } = $props()
  const { machine, session } = $derived(entry)
  const standing = $derived(standingOf(session))
  const href = $derived(sessionPath(machine, session.id))
  const drafted = $derived(!draftOf(machine, session.id).empty)

  const digest = $derived(digestOf(machine, session) ?? {})
  const pause = $derived(session.pauses?.[0])
  const wording = $derived(pause && firstFiller('pauseLine', { machine, session, pause }))
  const news = $derived.by(() => {
    const running = session.turn && !session.turn.outcome
    if (standing === 'working') return running ? session.turn?.step || 'Thinking' : 'Starting'
    if (standing === 'asking') return session.asks?.[0]?.call?.title
    return pause ? localTimes(pause.detail) : digest.reply
  })
  const agent = $derived(
    machine.agents.value?.find(({ name }) => name === session.spec.agent)?.title ?? session.spec.agent,
  )
  const where = $derived(
    [!grouped && projectOf(session), machines.several && (machine.offline ? `${machine.name} (offline)` : machine.name)]
      .filter(Boolean)
      .join(' · '),
  )
  // The clock of an offline machine's turn stops at what is known.
  const elapsed = () => (machine.offline ? machine.sessions.currentAt : clock.now) - Date.parse(runningSince(session))
</script>

<li class={[standing, { current: router.path === href }]}>
  <a {href} aria-current={router.path === href ? 'page' : undefined}>
    <span class="dot"><StatusDot {session} /></span>
    <span class="line">
      <span class="title truncate">{titleOf(session)}</span>
      {#if where}<span class="where truncate">{where} ·</span>{/if}
      <span class="time">{standing === 'working' ? duration(elapsed()) : ago(entry.active)}</span>
    </span>
    <span class="line second">
      <span class="news truncate">
        {#if session.muted}<BellOff size={12} aria-label="Muted" role="img" />{/if}
        {#if drafted}<i>Draft</i> ·{/if}
        {#if session.spec.mode === 'yolo'}<b>Yolo</b> ·{/if}
        {#if session.queue?.length && standing !== 'working'}{session.queue.length} queued ·{/if}
        {#if pause && wording}
          <Lazy load={wording.load} props={{ machine, session, pause }} optional />
        {:else}
          {news || [session.branch, agent].filter(Boolean).join(' · ')}
        {/if}
      </span>
      {#if digest.added || digest.removed}<DiffStat added={digest.added ?? 0} removed={digest.removed ?? 0} />{/if}
      {#each marksOf(digest) as { text, tone } (text)}<span class={['mark', tone]}>{text}</span>{/each}
    </span>
  </a>
  <span class="menu"><SessionMenu {machine} {session} label="Options for {titleOf(session)}" /></span>
</li>

<style>
  li {
    position: relative;
    display: flex;
    align-items: center;
    border-radius: var(--radius);
  }
  a {
    display: grid;
    flex: 1;
    grid-template-columns: 22px minmax(0, 1fr);
    align-items: center;
    min-width: 0;
    padding: 5px 0 5px var(--s3);
    border-radius: inherit;
    outline-offset: -2px;
    line-height: 1.3;
    text-decoration: none;
  }
  .dot {
    display: flex;
  }
  .line {
    display: flex;
    align-items: baseline;
    gap: 6px;
  }
  .title {
    flex: 1 1 0;
    font-weight: 500;
  }
  :is(.unread, .asking) .title {
    font-weight: 650;
  }
  .where {
    max-width: 38%;
  }
  .where,
  .time {
    color: var(--text-3);
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
  }
  .second {
    grid-column: 2;
    font-size: 0.8125rem;
  }
  .news {
    flex: 1 1 0;
    color: var(--text-2);
  }
  .mark {
    flex: none;
    color: var(--text-3);
    font-size: var(--text-xs);
    font-weight: 600;
  }
  .ok {
    color: var(--ok);
  }
  .attention {
    color: var(--attention);
  }
  .trouble .news,
  .danger,
  b {
    color: var(--danger);
  }
  .news :global(svg) {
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
