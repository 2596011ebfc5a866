<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import NewSchedule from './NewSchedule.svelte'

  const { machine, id }: { machine: Machine; id: string } = $props()
  const list = $derived(machine.resource('schedules', () => call(machine.api.GET('/api/v1/schedules'))))
  const edited = $derived(list.value?.schedules.find((schedule) => schedule.id === id))
</script>

{#if edited}
  <NewSchedule {machine} id={edited.lacks === 'session' ? undefined : edited.session} {edited} />
{:else}
  <Screen title="Edit the schedule" back="/app/schedules">
    {#if list.problem}<ProblemNote problem={list.problem} />{/if}
    {#if list.value}<p class="muted">This schedule has been removed.</p>{/if}
  </Screen>
{/if}
