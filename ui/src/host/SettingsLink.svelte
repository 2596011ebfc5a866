<script lang="ts">
  import Thermometer from '@lucide/svelte/icons/thermometer'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { hostPath } from './host'

  const { machine }: { machine: Machine } = $props()
</script>

<Group>
  <Row
    title="Sleep and heat"
    detail="Keeping awake, and the thermal guard"
    icon={Thermometer}
    href={hostPath(machine)}
  />
</Group>
