<!--
  The bottom of a session. It holds one thing at a time: an ask, else a problem, else the composer. An ask or a problem
  folds to a line, which stays in view while the composer is called up.
-->
<script lang="ts">
  import Slot from '$lib/features/Slot.svelte'
  import Button from '$lib/ui/Button.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import MessageSquare from '@lucide/svelte/icons/message-square-text'
  import { flushSync, untrack, type Snippet } from 'svelte'
  import Asks from '../asks/Asks.svelte'
  import type { Remote } from '../remote'
  import type { Session } from '../wire'
  import { recoverFocus } from './focus'
  import type { Frame } from './frame'
  import Trouble from './Trouble.svelte'

  interface Props {
    remote: Remote
    session: Session
    /** The view that covers the conversation, if one does. */
    under?: { composer?: boolean }
    /** The strips that go with the composer. */
    panels: Snippet
    composer: Snippet<[sent: () => void]>
  }
  const { remote, session, under, panels, composer }: Props = $props()

  let box = $state<HTMLElement>()
  const asking = $derived(!!session.asks?.length)
  // A prompt that is being edited holds nothing up until the turn before it ends.
  const pauses = $derived(session.pauses?.filter(({ owner }) => owner !== 'edit' || session.status !== 'working') ?? [])
  const pauseOf = (name: string) => pauses.find(({ owner }) => owner === name)
  const pause = $derived(pauseOf('sealed') ?? pauseOf('trouble') ?? pauses[0])
  const queued = $derived(session.queue?.length ?? 0)
  /** Changes when the dock has something new to bring up. */
  const matter = $derived(session.asks?.[0]?.id ?? (pause && `${pause.code} ${session.turn?.number}`))
  const covering = $derived(!!under)

  // Nothing takes the composer away from someone in the middle of a sentence.
  const typing = () => !!box?.contains(document.activeElement) && !!remote.draft.text.trim()
  const resting = () => (covering ? 'line' : 'card')
  let showing: 'card' | 'line' | 'composer' = $derived.by(() => {
    const otherwise = resting()
    return matter && untrack(typing) ? 'composer' : otherwise
  })
  const writing = $derived(matter ? showing === 'composer' : !under || !!under.composer)

  const frame: Frame = {
    get folded() {
      return showing !== 'card'
    },
    toggle: () => (showing = showing === 'card' ? 'line' : 'card'),
    corner,
  }

  function write(focus = true) {
    showing = 'composer'
    // iOS raises the keyboard only for a focus that is given during the tap.
    flushSync()
    if (focus) box?.querySelector('textarea')?.focus()
  }

  let opened = false
  $effect(() => {
    void [matter, writing]
    if (opened) void recoverFocus()
    opened = true
  })
</script>

{#snippet corner()}
  {#if !writing && queued}
    <Button class="queued" variant="ghost" onclick={() => write(false)}>{queued} queued</Button>
  {:else if !writing}
    <IconButton icon={MessageSquare} label="Write a message" onclick={() => write()} />
  {/if}
{/snippet}

<div class={['dock', { shared: matter }]} data-dock>
  <Slot name="aboveDock" props={{ machine: remote.machine, session }} />
  <div class={['panels', { away: !writing }]}>{@render panels()}</div>
  <Asks machine={remote.machine} {session} {frame} />
  {#if pause && !asking}<Trouble {remote} {session} {pause} {frame} />{/if}
  <div class={['composer', { away: !writing }]} bind:this={box}>{@render composer(() => (showing = resting()))}</div>
</div>

<style>
  .dock {
    display: flex;
    flex-direction: column;
    gap: var(--s2);
    width: 100%;
    max-width: var(--column);
    min-height: 0;
    margin: 0 auto;
    padding: var(--s1) var(--s2) max(var(--s2), var(--safe-bottom));
    outline: 0;
  }
  .dock :global(.button.queued) {
    padding-inline: var(--s3);
    font-size: var(--text-s);
    font-weight: 500;
    white-space: nowrap;
  }
  /* When room runs out the panels give way first, then a card's body, and never its buttons or the composer. */
  .panels {
    display: grid;
    flex: 0 1000 auto;
    grid-auto-rows: max-content;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    min-height: 0;
    max-height: calc(var(--viewport-height) * 0.42);
    overflow-y: auto;
  }
  .composer {
    flex: none;
  }
  /* A modal in a hidden part would be unseen and still block the page. */
  .away:not(:has(:global(dialog[open]))),
  .panels:not(:has(> :global(*))) {
    display: none;
  }
  .shared {
    --field-height: min(7rem, var(--viewport-height) * 0.2);
  }
  @media (min-width: 900px) {
    .dock {
      padding-bottom: var(--s4);
    }
  }
</style>
