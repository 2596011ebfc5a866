<script lang="ts">
  import Blocks from '@lucide/svelte/icons/blocks'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'

  const { machine }: { machine: Machine } = $props()
</script>

<Group>
  <Row
    icon={Blocks}
    title="More agents"
    detail="Gemini CLI, Grok, Kimi or any that speaks ACP"
    href="/app/m/{encodeURIComponent(machine.key)}/agents"
  />
</Group>
