<!-- @component A revert, in the chat. -->
<script lang="ts">
  import type { Event, Schemas, Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Undo2 from '@lucide/svelte/icons/undo-2'
  import Revealed from '../chat/tools/Revealed.svelte'
  import { changesOf } from '../git/lists'
  import UndoSheet from '../git/UndoSheet.svelte'

  const { machine, session, event }: { machine: Machine; session: Session; event: Event } = $props()

  const { change, path, line } = $derived(event.data as Schemas['Reverted'])
  const changes = $derived(changesOf(machine, session.id))
  let open = $state(false)
</script>

<Banner icon={Undo2}>
  Reverted {line ? `a change near line ${line} of` : ''}
  <Revealed text={path} />.
  {#snippet actions()}
    {#if changes.value?.changes.some(({ id }) => id === change)}
      <Button variant="ghost" onclick={() => (open = true)}>Reverse</Button>
    {/if}
  {/snippet}
</Banner>
{#if open}<UndoSheet {machine} {change} title="Reverse the revert" verb="Reverse" onclose={() => (open = false)} />{/if}
