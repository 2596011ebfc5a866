<!-- One session: its header, and under it the conversation and the other views. -->
<script lang="ts">
  import { eventRenderer } from '$lib/features/registry'
  import Slot from '$lib/features/Slot.svelte'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { place } from '$lib/router.svelte'
  import { projectOf, titleOf } from '$lib/session/labels'
  import SessionMenu from '$lib/session/SessionMenu.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import TopBar from '$lib/ui/TopBar.svelte'
  import MessageSquareOff from '@lucide/svelte/icons/message-square-off'
  import SlidersHorizontal from '@lucide/svelte/icons/sliders-horizontal'
  import { onMount, untrack } from 'svelte'
  import { provideLinking } from '../files/open'
  import ContextMeter from './ContextMeter.svelte'
  import Conversation from './Conversation.svelte'
  import Stop from './dock/Stop.svelte'
  import { follow } from './follow'
  import { Remote } from './remote'
  import { provideSource } from './source'
  import { Log } from './transcript/log.svelte'
  import Views from './Views.svelte'
  import type { Problem } from './wire'

  const { machine, id }: { machine: Machine; id: string } = $props()

  const remote = untrack(() => new Remote(machine, id))
  const log = new Log(
    (query) => remote.events(query),
    (kind) => !!eventRenderer(kind),
  )
  const details = place('details')
  const loadDetails = () => import('./details/Details.svelte')
  const session = $derived(machine.session(id))
  let problem = $state.raw<Problem>()

  // As one text, the folders stay equal from one state of the session to the next, and no message is read again.
  const dirs = $derived(session ? [session.spec.dir, ...(session.spec.extra_dirs ?? [])].join('\0') : '')

  provideSource(remote)
  provideLinking({
    get folders() {
      return dirs.split('\0')
    },
  })
  onMount(() => follow(remote, log, (error) => (problem = error)))
</script>

{#if session}
  <TopBar title={titleOf(session)}>
    {#snippet subtitle()}
      <span class="subtitle">
        <span class="truncate">
          {[session.archived && 'Archived', projectOf(session), session.branch].filter(Boolean).join(' · ')}
        </span>
        {#if session.context?.max}<ContextMeter {...session.context} />{/if}
      </span>
    {/snippet}
    {#if session.status !== 'idle'}<Stop {remote} />{/if}
    <IconButton icon={SlidersHorizontal} label="Session details" onclick={() => details.show()} />
    <SessionMenu {machine} {session} />
  </TopBar>
  <Views {machine} {session}>
    {#snippet children(under)}<Conversation {remote} {session} {log} {under} />{/snippet}
  </Views>
  {#if details.open}<Lazy load={loadDetails} props={{ remote, session, onclose: () => details.close() }} />{/if}
{:else}
  <TopBar title="Session" />
  {#if problem || machine.offline}
    <Empty icon={MessageSquareOff} title={problem ? 'This session is not here' : 'Not on this device yet'}>
      <p>{problem?.detail ?? `It opens as soon as ${machine.name} can be reached.`}</p>
      <Slot name="absentSession" props={{ machine, id }} />
      <Button href="/">Go home</Button>
    </Empty>
  {/if}
{/if}

<style>
  .subtitle {
    display: flex;
    gap: var(--s2);
  }
</style>
