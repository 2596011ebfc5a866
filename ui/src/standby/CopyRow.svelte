<!-- @component How fresh a session's copy is. It is left out while its machine has no standby. -->
<script lang="ts">
  import LifeBuoy from '@lucide/svelte/icons/life-buoy'
  import type { Slots } from '$lib/features/feature'
  import { folderOf } from '$lib/session/labels'
  import Row from '$lib/ui/Row.svelte'
  import { freshness, standbyOf, standbyPath } from './standby'

  const { machine, session }: Slots['sessionDetails'] = $props()
  const now = $derived(standbyOf(machine).value)
</script>

{#if now?.machine}
  <Row
    title="Copy on {now.machine.name}"
    detail={now.leave_out.includes(folderOf(session)) ? 'Its project is left out' : freshness(now.copies[session.id])}
    icon={LifeBuoy}
    href={standbyPath(machine)}
  />
{/if}
