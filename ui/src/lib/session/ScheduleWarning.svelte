<!-- @component Says, before a removal, how many schedules need the thing. -->
<script lang="ts">
  import { call } from '../api/client'
  import type { Schemas } from '../api/types'
  import type { Machine } from '../machine/machine.svelte'

  const { machine, needs }: { machine: Machine; needs: (schedule: Schemas['Schedule']) => boolean } = $props()
  let schedules = $state.raw<Schemas['Schedule'][]>([])

  $effect(() => {
    call(machine.api.GET('/api/v1/schedules')).then(
      (list) => (schedules = list.schedules),
      () => {}, // The removal will meet the same trouble, and report it.
    )
  })

  /** One that names no account runs on its session's. */
  const count = $derived(
    schedules
      .map((s) => ({ ...s, account: s.account || machine.session(s.session ?? '')?.spec.account }))
      .filter((s) => s.state !== 'done' && needs(s)).length,
  )
</script>

{#if count > 0}
  <strong>
    {count === 1
      ? 'A schedule needs it, and cannot run until you edit that.'
      : `${count} schedules need it, and cannot run until you edit them.`}
  </strong>
{/if}
