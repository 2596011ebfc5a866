<script lang="ts">
  import CalendarClock from '@lucide/svelte/icons/calendar-clock'
  import Repeat from '@lucide/svelte/icons/repeat'
  import type { Slots } from '$lib/features/feature'
  import { sessionPath } from '$lib/paths'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'

  const { machine, session }: Slots['sessionDetails'] = $props()
  const path = $derived(sessionPath(machine, session.id))
</script>

<Group title="While you are away">
  <Row title="Start a loop" detail="Repeat one task until a limit" icon={Repeat} href="{path}/loop" />
  <Row
    title="Schedule a prompt"
    detail="At a time, or when the quota resets"
    icon={CalendarClock}
    href="{path}/schedule"
  />
</Group>
