<script lang="ts">
  import LifeBuoy from '@lucide/svelte/icons/life-buoy'
  import type { Slots } from '$lib/features/feature'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { standbyOf, standbyPath } from './standby'

  const { machine }: Slots['machineSettings'] = $props()
  const now = $derived(standbyOf(machine).value)
</script>

<Group>
  <Row
    title="Standby"
    detail={now?.problem?.detail ?? now?.machine?.name ?? 'Go on elsewhere while this machine is off'}
    icon={LifeBuoy}
    href={standbyPath(machine)}
  />
</Group>
