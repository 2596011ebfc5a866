<script lang="ts">
  import Undo2 from '@lucide/svelte/icons/undo-2'
  import type { Slots } from '$lib/features/feature'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { changesOf } from './lists'
  import UndoSheet from './UndoSheet.svelte'

  const { machine, session, turn }: Slots['turnActions'] = $props()

  const changes = $derived(changesOf(machine, session.id))
  const change = $derived(changes.value?.changes.find((change) => change.turn === turn))
  let open = $state(false)
</script>

{#if change}
  <IconButton icon={Undo2} label="Undo this turn's changes" onclick={() => (open = true)} />
  {#if open}<UndoSheet {machine} change={change.id} title="Undo turn {turn}" onclose={() => (open = false)} />{/if}
{/if}
