<!-- A session's conversation. It needs only a Log and a Source, and gives no commands. -->
<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import ArrowDown from '@lucide/svelte/icons/arrow-down'
  import { onMount, untrack, type Snippet } from 'svelte'
  import type { Event } from '../wire'
  import Aside from './Aside.svelte'
  import Decision from './Decision.svelte'
  import Entry from './Entry.svelte'
  import type { Log } from './log.svelte'
  import Pager from './Pager.svelte'
  import { Position } from './position.svelte'
  import PromptBubble from './PromptBubble.svelte'
  import Prose from './Prose.svelte'
  import { isRewound, proseKey, type Row } from './reducer'
  import Steps from './Steps.svelte'
  import TurnFooter from './TurnFooter.svelte'
  import Unsent from './Unsent.svelte'

  interface Props {
    log: Log
    /** The number of the turn that is running. */
    running?: number
    /** The number of a turn whose problem is on show elsewhere. */
    explained?: number
    /** The words of the problems that are on show elsewhere. A last notice does not repeat them. */
    stated?: string[]
    /** The event to start at, instead of the end. */
    seq?: number
    /** The words to mark in that event. */
    find?: string
    /** The name under which this device remembers where the reader left, and what they have read. */
    bookmark?: string
    /** Something at the end waits for the reader, so they start there, wherever they left. */
    urgent?: boolean
    turnActions?: Snippet<[turn: number]>
    feature?: Snippet<[Event]>
    /** What follows the last row. */
    children?: Snippet
  }
  const {
    log,
    running,
    explained,
    stated = [],
    seq,
    find,
    bookmark,
    urgent,
    turnActions,
    feature,
    children,
  }: Props = $props()

  let viewport = $state<HTMLElement>()
  let list: HTMLElement
  let position = $state.raw<Position>()
  let visibilityState = $state(document.visibilityState)

  const t = $derived(log.transcript)
  const rows: Row[] = $derived([
    ...t.rows,
    ...log.open
      .filter((message) => !message.thinking && !log.hasNewer)
      .map((text): Row => ({ type: 'prose', key: proseKey(text.item), seq: Infinity, turn: 0, text, open: true })),
  ])

  onMount(() => {
    position = new Position(log, viewport!, list, bookmark)
    return () => position?.close()
  })

  $effect(() => {
    const to = seq
    if (to && position && log.ready) untrack(() => attempt(() => position!.jump(to)))
  })

  $effect(() => {
    if (position && log.ready) untrack(() => seq || urgent || position?.resume())
  })

  $effect(() => {
    if (!position || !log.current || visibilityState !== 'visible') return
    untrack(() => position?.arrive(!seq && !urgent))
    return () => position?.leave()
  })

  /** Goes to the end of the conversation and stays there. */
  export function follow() {
    position?.follow()
  }

  function holdIfOpening({ target }: MouseEvent) {
    if (target instanceof Element && target.closest('[aria-expanded="false"]')) position?.keeper.hold()
  }
</script>

<svelte:document bind:visibilityState />
<svelte:window onpagehide={() => position?.leave()} />

<div class="frame">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <section class="viewport" aria-label="Conversation" tabindex="0" bind:this={viewport}>
    <div class="list" bind:this={list} onclickcapture={holdIfOpening}>
      {#if log.hasOlder && viewport}<Pager label="Earlier turns" root={viewport} load={() => log.older()} />{/if}
      {#each rows as row (row.key)}
        {const rewound = $derived(isRewound(t, row))}
        <Entry
          {row}
          {rewound}
          {find}
          target={row.seq === position?.target}
          unread={row.seq === position?.unread}
          onfound={() => position?.showFound()}
        >
          {#if row.type === 'prompt'}
            <PromptBubble prompt={row.prompt} />
          {:else if row.type === 'unsent'}
            <Unsent prompts={row.prompts} />
          {:else if row.type === 'prose'}
            <Prose text={row.text} open={row.open} shown={row.shown} />
          {:else if row.type === 'steps'}
            <Steps
              steps={row.steps}
              {t}
              running={row.turn === running}
              inReplies={t.turns[row.turn]?.pictures}
              outputs={log.outputs}
            />
          {:else if row.type === 'decision'}
            <Decision ask={row.ask} answer={row.answer} />
          {:else if row.type === 'end'}
            <TurnFooter
              ended={row.ended}
              at={row.at}
              record={t.turns[row.turn]}
              explained={row.turn === explained}
              complete={() => attempt(() => log.older(row.turn))}
            >
              {#if !rewound}{@render turnActions?.(row.turn)}{/if}
            </TurnFooter>
          {:else if row.type === 'feature'}
            {@render feature?.(row.event)}
          {:else if row.type !== 'notice' || row.seq !== t.rows.at(-1)?.seq || !stated.includes(row.notice.detail)}
            <Aside {row} />
          {/if}
        </Entry>
      {/each}
      {#if log.hasNewer && viewport}
        <Pager label="Later turns" root={viewport} load={() => log.newer()} />
      {:else}
        {@render children?.()}
      {/if}
    </div>
  </section>
  {#if position && !position.following}
    <div class="latest"><IconButton icon={ArrowDown} label="Jump to the latest" onclick={follow} /></div>
  {/if}
</div>

<style>
  .frame {
    position: relative;
    flex: 1 1 0;
    min-height: 0;
    overflow: hidden;
  }
  .viewport {
    height: 100%;
    overflow: hidden auto;
    overflow-anchor: none;
    overscroll-behavior: contain;
    outline-offset: -2px;
  }
  .list {
    position: relative;
    max-width: var(--column);
    margin: 0 auto;
    padding: var(--s2) var(--s4) var(--s3);
  }
  .latest {
    position: absolute;
    bottom: var(--s3);
    right: max(var(--s3), (100% - var(--column)) / 2 + var(--s3));
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 50%;
    background: var(--surface);
    box-shadow: var(--shadow);
  }
</style>
