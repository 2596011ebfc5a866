<!-- @component The way on for a session that the machine's guard holds. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import NextStep from '$lib/ui/NextStep.svelte'

  const { machine, pause }: Slots['trouble'] = $props()
  const run = () => call(machine.api.POST('/api/v1/host/resume'))
</script>

<NextStep problem={pause} steps={[{ label: `Resume ${machine.name}`, run }]} />
