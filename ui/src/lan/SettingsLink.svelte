<script lang="ts">
  import Wifi from '@lucide/svelte/icons/wifi'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'

  const { machine }: { machine: Machine } = $props()
</script>

<Group>
  <Row title="LAN access" detail="For a device with no Tailscale" icon={Wifi} href="/app/m/{machine.key}/lan" />
</Group>
