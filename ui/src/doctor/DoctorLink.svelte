<script lang="ts">
  import Stethoscope from '@lucide/svelte/icons/stethoscope'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'

  const { machine }: { machine: Machine } = $props()
</script>

<Group>
  <Row
    icon={Stethoscope}
    title="Doctor"
    detail="Check the tailnet, agents, disk and database"
    href="/app/m/{encodeURIComponent(machine.key)}/doctor"
  />
</Group>
