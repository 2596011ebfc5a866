<!-- @component The servers whose cards were dismissed. -->
<script lang="ts">
  import AppWindow from '@lucide/svelte/icons/app-window'
  import type { Slots } from '$lib/features/feature'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { serversOf } from './servers'

  const { machine, session }: Slots['sessionDetails'] = $props()
  const id = $derived(session.id)
  const { list, set } = $derived(serversOf(machine, id))
  const dismissed = $derived(list.value?.servers.filter(({ state }) => state === 'dismissed') ?? [])
</script>

{#if dismissed.length > 0}
  <Group title="Dismissed servers">
    {#each dismissed as { name, port } (port)}
      <Row icon={AppWindow} title={name} detail="Port {port}">
        <Button onclick={() => attempt(() => set(port, 'found'))}>Show</Button>
      </Row>
    {/each}
  </Group>
{/if}
