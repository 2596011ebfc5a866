<script lang="ts">
  import Plug from '@lucide/svelte/icons/plug'
  import type { Slots } from '$lib/features/feature'
  import { sessionPath } from '$lib/paths'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'

  const { machine, session }: Slots['sessionDetails'] = $props()
</script>

<Group>
  <Row
    icon={Plug}
    title="Tools"
    detail="MCP servers, skills and instructions"
    href="{sessionPath(machine, session.id)}/tools"
  />
</Group>
