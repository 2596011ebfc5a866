<!-- The transcript, and under it the dock. They share one column, so nothing in either can cover the other. -->
<script lang="ts">
  import type { View } from '$lib/features/feature'
  import { eventRenderer } from '$lib/features/registry'
  import Slot from '$lib/features/Slot.svelte'
  import { router } from '$lib/router.svelte'
  import { baseName } from '$lib/session/labels'
  import Empty from '$lib/ui/Empty.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import MessageSquare from '@lucide/svelte/icons/message-square'
  import Composer from './composer/Composer.svelte'
  import Dock from './dock/Dock.svelte'
  import Outbox from './dock/Outbox.svelte'
  import Progress from './dock/Progress.svelte'
  import Queue from './dock/Queue.svelte'
  import { fromTurn } from './dock/remedies'
  import type { Remote } from './remote'
  import Activity from './transcript/Activity.svelte'
  import type { Log } from './transcript/log.svelte'
  import PromptBubble from './transcript/PromptBubble.svelte'
  import Transcript from './transcript/Transcript.svelte'
  import type { Session } from './wire'

  const { remote, session, log, under }: { remote: Remote; session: Session; log: Log; under?: View } = $props()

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
    <Empty title="Not on this device yet">
      <p>The conversation loads when {machine.name} is back.</p>
      <Slot name="absentSession" props={{ machine, id: session.id }} />
    </Empty>
  {:else if log.ready && blank && !log.hasOlder}
    <Empty icon={MessageSquare} title="Ready in {baseName(session.spec.dir)}">
      <p>Say what you want done. Type / for a command, @ for a file, or ! for the shell.</p>
    </Empty>
  {/if}
  {#if starting}<PromptBubble prompt={starting} />{/if}
  {#if session.status === 'working'}<Activity {session} {log} />{/if}
  <Outbox {remote} {arrived} />
</Transcript>

<Dock {remote} {session} {under}>
  {#snippet panels()}
    <Slot name="aboveComposer" props={{ machine, session }} />
    <Progress {remote} {session} todos={t.calls[t.todos ?? '']?.todos} />
    <Queue {remote} prompts={queue.filter((prompt) => prompt !== starting)} running={!!running} tight={!!under} />
  {/snippet}
  {#snippet composer(sent)}
    <Composer
      {remote}
      {session}
      onsend={() => {
        sent()
        transcript.follow()
      }}
    />
  {/snippet}
</Dock>
