<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'

  const { machine }: { machine: Machine } = $props()
</script>

<Button onclick={() => attempt(() => call(machine.api.POST('/api/v1/host/resume')))}>Resume {machine.name}</Button>
