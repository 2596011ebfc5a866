<!-- @component The machines whose guard holds all work. -->
<script lang="ts">
  import { machines } from '$lib/machine/machines.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { hostOf } from './host'
  import ResumeButton from './ResumeButton.svelte'
</script>

{#each machines.all as machine (machine.key)}
  {const host = $derived(hostOf(machine))}
  {const trip = $derived(host.value?.trip)}
  {#if trip}<ProblemNote problem={trip} tone="attention"><ResumeButton {machine} /></ProblemNote>{/if}
{/each}
