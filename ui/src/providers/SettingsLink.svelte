<script lang="ts">
  import Cpu from '@lucide/svelte/icons/cpu'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'

  const { machine }: { machine: Machine } = $props()
  const href = $derived(`/app/m/${encodeURIComponent(machine.key)}/providers`)
</script>

<Group><Row title="Providers" detail="Other models inside Claude Code" icon={Cpu} {href} /></Group>
