<script lang="ts">
  import Ban from '@lucide/svelte/icons/ban'
  import Globe from '@lucide/svelte/icons/globe'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Slots } from '$lib/features/feature'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { untrack } from 'svelte'

  const { machine, session }: Slots['sessionDetails'] = $props()
  const id = $derived(session.id)
  let reached = $state.raw<Schemas['Reach'][]>()

  $effect(() => {
    const params = { path: { id } }
    const read = () =>
      attempt(async () => ({ reached } = await call(machine.api.GET('/api/v1/sessions/{id}/containment', { params }))))
    return untrack(() => {
      void read()
      return machine.onChanged('containment', read)
    })
  })
</script>

{#if reached}
  <Group title="Hosts that it reached" note="The model and the package registries are open. Any other host asks first.">
    {#each reached as { host, refused } (host)}
      <Row icon={refused ? Ban : Globe} title={host} detail={refused && `Refused: ${refused}`} />
    {:else}
      <Row title="None yet" />
    {/each}
  </Group>
{/if}
