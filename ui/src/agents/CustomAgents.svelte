<!-- @component The ACP agents that were added to one machine, and the presets that were not. -->
<script lang="ts">
  import Bot from '@lucide/svelte/icons/bot'
  import CircleAlert from '@lucide/svelte/icons/circle-alert'
  import Plus from '@lucide/svelte/icons/plus'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { place } from '$lib/router.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import AgentSheet from './AgentSheet.svelte'

  const { machine }: { machine: Machine } = $props()

  const list = $derived(machine.resource('agents', () => call(machine.api.GET('/api/v1/custom-agents'))))
  const added = $derived(list.value?.agents ?? [])
  const presets = $derived(list.value?.presets.filter(({ name }) => !added.some((agent) => agent.name === name)) ?? [])
  const editing = place('agent')
  const named = ({ name }: { name: string }) => name === editing.value
  const problemOf = (name: string) => machine.agents.value?.find((agent) => agent.name === name)?.problem
</script>

<Screen title="More agents" subtitle={machine.name} back="/app/settings">
  {#if list.problem}<ProblemNote problem={list.problem} />{/if}
  {#if added.length > 0}
    <Group title="Added">
      {#each added as { name, title, command } (name)}
        <Row
          icon={problemOf(name) ? CircleAlert : Bot}
          {title}
          detail={command ? (problemOf(name)?.detail ?? command) : 'Its command is missing. Tap to give it again'}
          onclick={() => editing.show(name)}
        />
      {/each}
    </Group>
  {/if}
  {#if list.value}
    <Group
      title="Add"
      note="Any program that speaks the Agent Client Protocol works. Install it and sign in at the machine first."
    >
      {#each presets as { name, title, command } (name)}
        <Row icon={Plus} {title} detail={command} onclick={() => editing.show(name)} />
      {/each}
      <Row icon={Plus} title="Another agent" detail="A name and a command" onclick={() => editing.show('-')} />
    </Group>
  {/if}
</Screen>

{#if editing.open && list.value}
  <AgentSheet
    {machine}
    agent={added.find(named) ?? presets.find(named)}
    exists={added.some(named)}
    onchange={() => list.refresh()}
    onclose={() => editing.close()}
  />
{/if}
