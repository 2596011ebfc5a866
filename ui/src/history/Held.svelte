<!-- @component Fetches a session's turns from a terminal when it comes into view, and offers what is left to do while one has it. -->
<script lang="ts">
  import Eye from '@lucide/svelte/icons/eye'
  import GitFork from '@lucide/svelte/icons/git-fork'
  import { onMount } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { forkConversation, readerPath } from './actions'

  const { machine, session }: Slots['aboveComposer'] = $props()
  const conversation = $derived(session.conversation ?? '')

  function catchUp() {
    if (document.hidden || machine.offline) return
    // A failure loses nothing: the next prompt does the same first.
    call(machine.api.POST('/api/v1/sessions/{id}/catch-up', { params: { path: { id: session.id } } })).catch(() => {})
  }
  onMount(catchUp)
</script>

<svelte:document onvisibilitychange={catchUp} />

{#if session.pauses?.some(({ owner }) => owner === 'terminal')}
  <div>
    <Button wide icon={Eye} href={readerPath(machine, conversation)}>Watch</Button>
    <Button wide icon={GitFork} onclick={() => attempt(() => forkConversation(machine, conversation))}>Fork</Button>
  </div>
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: var(--s2);
  }
</style>
