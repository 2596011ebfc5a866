<!-- @component What is left to do while a terminal has a session's conversation. -->
<script lang="ts">
  import type { Slots } from '$lib/features/feature'
  import { router } from '$lib/router.svelte'
  import NextStep from '$lib/ui/NextStep.svelte'
  import { forkConversation, readerPath } from './actions'

  const { machine, session, pause }: Slots['trouble'] = $props()
  const conversation = $derived(session.conversation ?? '')
  const steps = [
    { label: 'Watch', run: () => router.go(readerPath(machine, conversation)) },
    { label: 'Fork', hint: 'Go on here, in a copy', run: () => forkConversation(machine, conversation) },
  ]
</script>

<NextStep problem={pause} {steps} />
