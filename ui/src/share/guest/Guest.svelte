<script lang="ts">
  import Link2Off from '@lucide/svelte/icons/link-2-off'
  import MessageSquare from '@lucide/svelte/icons/message-square'
  import Empty from '$lib/ui/Empty.svelte'
  import Logo from '$lib/ui/Logo.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import Toasts from '$lib/ui/Toasts.svelte'
  import { provideSource } from '../../chat/source'
  import Transcript from '../../chat/transcript/Transcript.svelte'
  import { moment } from '../words'
  import GuestComposer from './GuestComposer.svelte'
  import Join from './Join.svelte'
  import type { Visit } from './visit.svelte'

  const { visit }: { visit: Visit } = $props()

  const DOING = {
    idle: '',
    working: 'Working',
    asking: 'Waiting for the owner',
    waiting: 'Paused until the owner looks',
  }
  const CAN = { watch: 'Watching', ask: 'You can ask', work: 'You can ask for edits' }
  const guest = $derived(visit.state)
  let transcript = $state<Transcript>()

  provideSource({
    dir: '',
    get online() {
      return visit.connected
    },
    blob: async (name) => (await visit.fetch(`/guest/files/${name}`)).blob(),
    image: async (path) => (await visit.fetch(`/guest/picture?path=${encodeURIComponent(path)}`)).blob(),
  })
</script>

<div class="page">
  <header>
    <Logo />
    <div>
      <h1 class="truncate">{(!visit.ended && guest?.title) || 'A shared session'}</h1>
      {#if !visit.ended}
        <p class="muted truncate" role="status">
          {#if !visit.connected}
            Reconnecting. The link may have ended.
          {:else if guest}
            {CAN[guest.you?.approved ? guest.tier : 'watch']} · until {moment(guest.expires_at)}
          {:else}
            Connecting
          {/if}
        </p>
      {/if}
    </div>
  </header>
  <main>
    {#if visit.ended}
      <Empty icon={Link2Off} title="This link has ended">
        <p>It expired, was revoked, or was not copied whole. Ask its owner for a new one.</p>
      </Empty>
    {:else if guest}
      <Transcript log={visit.log} running={guest.running} bind:this={transcript}>
        {#if guest.status !== 'idle'}
          <p class="doing muted" role="status">
            {#if guest.status === 'working'}<Spinner />{/if}
            {DOING[guest.status]}{guest.queued ? ` · ${guest.queued} waiting to start` : ''}
          </p>
        {:else if !visit.log.transcript.rows.length && !visit.log.hasOlder}
          <Empty icon={MessageSquare} title="Nothing yet"><p>What happens next appears here as it happens.</p></Empty>
        {/if}
      </Transcript>
      {#if guest.tier !== 'watch'}
        <div class="dock">
          {#if guest.you?.approved}
            <GuestComposer {visit} left={guest.turns_left} onsend={() => transcript?.follow()} />
          {:else}
            <Join {visit} code={guest.you?.code} />
          {/if}
        </div>
      {/if}
    {/if}
  </main>
</div>
<Toasts />

<style>
  .page {
    position: fixed;
    inset: var(--viewport-top) 0 auto;
    height: var(--viewport-height);
    padding-top: var(--safe-top);
  }
  .page,
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  header {
    display: flex;
    gap: var(--s3);
    align-items: center;
    min-height: 56px;
    padding: var(--s2) max(var(--s4), (100% - var(--column)) / 2 + var(--s4));
    border-bottom: 1px solid var(--line);
  }
  header div {
    min-width: 0;
  }
  h1 {
    font-size: var(--text-m);
  }
  header p {
    font-size: var(--text-xs);
  }
  .doing {
    display: flex;
    gap: var(--s2);
    align-items: center;
    min-height: var(--tap);
    font-size: var(--text-s);
  }
  .dock {
    width: 100%;
    max-width: var(--column);
    margin: 0 auto;
    padding: var(--s2) var(--s3) max(var(--s3), var(--safe-bottom));
  }
</style>
