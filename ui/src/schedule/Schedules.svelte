<script lang="ts">
  import { machines } from '$lib/machine/machines.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import MachineSchedules from './MachineSchedules.svelte'
</script>

<Screen title="Schedules" back="/">
  {#each machines.all as machine (machine.key)}<MachineSchedules {machine} />{/each}
</Screen>
