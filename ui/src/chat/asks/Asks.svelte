<!-- A session's open asks, one at a time. What is entered on each is stored, so stepping through them loses nothing. -->
<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import { router } from '$lib/router.svelte'
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import { recoverFocus } from '../dock/focus'
  import { provideFrame, type Frame } from '../dock/frame'
  import type { Session } from '../wire'
  import AskCard from './AskCard.svelte'

  const { machine, session, frame }: { machine: Machine; session: Session; frame: Frame } = $props()

  const asks = $derived(session.asks ?? [])
  const named = $derived(router.query.get('ask'))
  let chosen = $derived(named)
  const current = $derived(asks.find(({ id }) => id === chosen) ?? asks[0])
  const index = $derived(asks.findIndex((ask) => ask === current))

  function next() {
    chosen = asks[(index + 1) % asks.length]?.id ?? null
    void recoverFocus()
  }

  provideFrame({
    get folded() {
      return frame.folded
    },
    toggle: () => frame.toggle(),
    corner,
  })
</script>

{#snippet corner()}
  {#if asks.length > 1}
    <button type="button" onclick={next}>
      {index + 1} of {asks.length}<span class="sr-only">: next ask</span><ChevronRight size={16} aria-hidden="true" />
    </button>
  {/if}
  {@render frame.corner()}
{/snippet}

<p class="sr-only" role="status">{asks.length ? `Waiting for your answer: ${asks.length}` : ''}</p>
{#each current ? [current] : [] as ask (ask.id)}
  <div><AskCard {machine} {session} {ask} /></div>
{/each}

<style>
  /* About half the screen stays with the conversation, which says why the agent asks. */
  div {
    --ask-height: max(var(--viewport-height) * 0.52, 13.5rem);
    display: flex;
    flex-direction: column;
    min-height: calc(var(--tap) + 2px);
  }
  :global(:root.keyboard) div {
    --ask-height: var(--viewport-height);
  }
  button {
    position: relative;
    display: flex;
    flex: none;
    align-items: center;
    min-height: var(--tap);
    padding-left: var(--s2);
    color: var(--text-2);
    font-size: var(--text-xs);
  }
</style>
