<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import LiveLink from './LiveLink.svelte'
  import NewLink from './NewLink.svelte'
  import { offerOf } from './shares'

  const { machine, id }: { machine: Machine; id: string } = $props()
  const offer = $derived(offerOf(machine, id))
  const problem = $derived(offer.value?.problem ?? offer.problem)
</script>

<Screen title="Share" subtitle={machine.session(id)?.title} back={sessionPath(machine, id)}>
  {#if problem}<ProblemNote {problem} tone="attention" />{/if}
  {#if offer.value?.share}
    <LiveLink {machine} share={offer.value.share} />
  {:else if offer.value}
    <NewLink {machine} {id} noPrompting={offer.value.no_prompting} noEditing={offer.value.no_editing} />
  {/if}
</Screen>
