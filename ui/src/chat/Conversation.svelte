<!-- The transcript, and under it the dock. They share one column, so nothing in either can cover the other. -->
<script lang="ts">
  import { eventRenderer } from '$lib/features/registry'
  import Slot from '$lib/features/Slot.svelte'
  import { router } from '$lib/router.svelte'
  import { baseName } from '$lib/session/labels'
  import Empty from '$lib/ui/Empty.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import MessageSquare from '@lucide/svelte/icons/message-square'
  import Asks from './asks/Asks.svelte'
  import Composer from './composer/Composer.svelte'
  import Outbox from './dock/Outbox.svelte'
  import Pauses from './dock/Pauses.svelte'
  import Progress from './dock/Progress.svelte'
  import Queue from './dock/Queue.svelte'
  import { fromTurn } from './dock/remedies'
  import type { Remote } from './remote'
  import Activity from './transcript/Activity.svelte'
  import type { Log } from './transcript/log.svelte'
  import PromptBubble from './transcript/PromptBubble.svelte'
  import Transcript from './transcript/Transcript.svelte'
  import type { Session } from './wire'

  const { remote, session, log }: { remote: Remote; session: Session; log: Log } = $props()

  let transcript: Transcript
  const { machine } = $derived(remote)
  const t = $derived(log.transcript)
  const seq = $derived(Math.max(0, parseInt(router.query.get('seq') ?? '')) || undefined)
  const running = $derived(session.turn?.outcome ? undefined : session.turn?.number)
  const asking = $derived(!!session.asks?.length)
  const explained = $derived(
    session.pauses?.some((pause) => fromTurn(session, pause)) ? session.turn?.number : undefined,
  )
  const stated = $derived(session.pauses?.map(({ detail }) => detail))
  const queue = $derived((session.queue ?? []).filter(({ key, id }) => !t.sent[key ?? id]))
  // A prompt that waits only for the agent to start already reads as part of the conversation.
  const starting = $derived(
    !running && !session.pauses?.length && queue[0] === session.queue?.[0] ? queue[0] : undefined,
  )
  const arrived = (key: string) => !!t.sent[key] || queue.some((prompt) => prompt.key === key)
  const blank = $derived(!t.rows.length && session.status === 'idle' && !machine.outbox.of(session.id).length)
</script>

<Transcript
  {log}
  {running}
  {explained}
  {stated}
  {seq}
  find={router.query.get('find') ?? undefined}
  bookmark="{machine.key}:{session.id}"
  urgent={router.query.has('ask') || asking}
  bind:this={transcript}
>
  {#snippet turnActions(turn)}
    <Slot name="turnActions" props={{ machine, session, turn }} />
  {/snippet}
  {#snippet feature(event)}
    <Lazy load={eventRenderer(event.kind)!} props={{ machine, session, event }} />
  {/snippet}

  {#if !log.ready && machine.offline}
    <Empty title="Not on this device yet"><p>The conversation loads when {machine.name} is back.</p></Empty>
  {:else if log.ready && blank && !log.hasOlder}
    <Empty icon={MessageSquare} title="Ready in {baseName(session.spec.dir)}">
      <p>Say what you want done. Type / for a command, or @ for a file.</p>
    </Empty>
  {/if}
  {#if starting}<PromptBubble prompt={starting} />{/if}
  {#if session.status === 'working' || asking}<Activity {session} {log} />{/if}
  <Outbox {remote} {arrived} />
</Transcript>

<div class={['dock', { asking }]}>
  <div class="panels">
    <Pauses {remote} {session} />
    <Slot name="aboveComposer" props={{ machine, session }} />
    <Progress {remote} {session} todos={t.calls[t.todos ?? '']?.todos} />
    <Queue {remote} prompts={queue.filter((prompt) => prompt !== starting)} running={!!running} tight={asking} />
  </div>
  <Asks {machine} {session} />
  <Composer {remote} {session} onsend={() => transcript.follow()} />
</div>

<style>
  .dock {
    display: flex;
    flex: 0 1 auto;
    flex-direction: column;
    gap: var(--s2);
    width: 100%;
    max-width: var(--column);
    min-height: 0;
    margin: 0 auto;
    padding: var(--s1) var(--s2) max(var(--s2), var(--safe-bottom));
  }
  /* When room runs out the panels give way first, then the card's body, and never the buttons or the composer. */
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
  .panels:not(:has(> :global(*))) {
    display: none;
  }
  .asking {
    --field-height: 4.25rem;
  }
  @media (min-width: 900px) {
    .dock {
      padding-bottom: var(--s4);
    }
  }
</style>
