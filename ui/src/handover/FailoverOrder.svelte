<!-- @component The agents that take over when a quota is spent, in the order in which they were switched on. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { attempt } from '$lib/ui/toast.svelte'

  const { machine }: { machine: Machine } = $props()
  const resource = untrack(() => machine.resource('failover', () => call(machine.api.GET('/api/v1/failover'))))
  const order = $derived(resource.value?.agents ?? [])
  const offered = $derived((machine.agents.value ?? []).filter(({ name, problem }) => !problem || order.includes(name)))

  function set(name: string, on: boolean) {
    const body = { agents: on ? [...order, name] : order.filter((other) => other !== name) }
    return attempt(async () => resource.set(await call(machine.api.PUT('/api/v1/failover', { body }))))
  }
</script>

{#if resource.value && offered.length > 1}
  <Group
    title="Then other agents"
    note="When its own agent has no quota left, a session goes to the next one here, and its chat to that vendor. They come in the order in which you switch them on."
  >
    {#each offered as { name, title } (name)}
      {const place = $derived(order.indexOf(name) + 1)}
      <Switch
        label={title}
        hint={place ? `Number ${place}` : undefined}
        checked={place > 0}
        onchange={(on) => set(name, on)}
      />
    {/each}
  </Group>
{/if}
