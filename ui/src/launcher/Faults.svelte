<!-- @component Says when the chosen agent is too old or has a broken config. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { local } from '$lib/storage/local'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'

  const { machine, agent }: { machine: Machine; agent: string } = $props()

  // A check starts each agent's program, so a clean result stands for a while.
  const standsFor = 10 * 60_000
  let found = $state.raw<{ key: string; installations: Schemas['Installation'][] }>()
  const own = $derived(found?.key === machine.key ? found.installations.find(({ name }) => name === agent) : undefined)

  $effect(() => {
    const { key, online, api } = machine
    const clean = `agents-clean:${key}`
    if (!online || Date.now() - (untrack(() => local.get<number>(clean)) ?? 0) < standsFor) return
    untrack(() => call(api.GET('/api/v1/agents/installations'))).then(
      ({ installations }) => {
        found = { key, installations }
        if (!installations.some(({ faults }) => faults)) local.set(clean, Date.now())
      },
      () => (found = undefined),
    )
  })
</script>

{#each own?.faults ?? [] as problem, at (at)}<ProblemNote tone="attention" {problem} />{/each}
