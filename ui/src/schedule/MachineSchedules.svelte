<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import ScheduleCard from './ScheduleCard.svelte'

  const { machine }: { machine: Machine } = $props()
  const list = $derived(machine.resource('schedules', () => call(machine.api.GET('/api/v1/schedules'))))
  const note = $derived(
    list.value?.schedules.length === 0
      ? 'Have an agent start at a set time, every night, or as soon as its quota resets.'
      : undefined,
  )
</script>

<Group title={machines.several ? machine.name : undefined} {note}>
  <Row title="Schedule a prompt" icon={Plus} href="/app/m/{encodeURIComponent(machine.key)}/schedule" />
</Group>
{#if list.problem}<ProblemNote problem={list.problem} />{/if}
{#each list.value?.schedules ?? [] as schedule (schedule.id)}<ScheduleCard {machine} {schedule} />{/each}
