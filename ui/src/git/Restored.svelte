<!-- @component An undo, in the chat. -->
<script lang="ts">
  import Undo2 from '@lucide/svelte/icons/undo-2'
  import type { Event, Schemas, Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { plural } from '../chat/format'
  import Lost from '../chat/transcript/Lost.svelte'
  import Remarks from '../chat/transcript/Remarks.svelte'
  import { changesOf } from './lists'
  import UndoSheet from './UndoSheet.svelte'

  const { machine, session, event }: { machine: Machine; session: Session; event: Event } = $props()

  const { change, turn, files, apart, lost } = $derived(event.data as Schemas['FilesRestored'])
  const changes = $derived(changesOf(machine, session.id))
  let open = $state(false)
</script>

<div>
  <Banner icon={Undo2}>
    {turn ? `Undid turn ${turn}` : 'Reversed an undo'}, in {plural(files, 'file')}.
    {#if apart?.length}Left alone: <Remarks remarks={apart} root={session.spec.dir} />{/if}
    {#snippet actions()}
      {#if changes.value?.changes.some(({ id }) => id === change)}
        <Button variant="ghost" onclick={() => (open = true)}>Reverse</Button>
      {/if}
    {/snippet}
  </Banner>
  <Lost {lost} root={session.spec.dir} />
</div>
{#if open}<UndoSheet {machine} {change} title="Reverse the undo" verb="Reverse" onclose={() => (open = false)} />{/if}

<style>
  div {
    padding: var(--s1) 0;
  }
</style>
