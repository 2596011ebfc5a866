<!-- @component What a session's agent has loaded. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { detached } from '$lib/machine/resource.svelte'
  import { sessionPath } from '$lib/paths'
  import Empty from '$lib/ui/Empty.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import Server from './Server.svelte'

  const { machine, id }: { machine: Machine; id: string } = $props()

  const route = '/api/v1/sessions/{id}/tools'
  const params = $derived({ path: { id } })
  const list = $derived.by(() => {
    const [from, options] = [machine, { params }]
    return detached(() => from.resource('tools', () => call(from.api.GET(route, options))))
  })
  const tools = $derived(list.value)
  const stale = 'This is the agent’s last report. A switch applies from the next turn.'

  async function control(body: Schemas['ServerAction']) {
    list.set(await call(machine.api.POST(route, { params, body })))
  }

  $effect(() => {
    if (!tools?.live || !tools.servers?.some(({ state }) => state === 'starting')) return
    const timer = setTimeout(() => void list.refresh(), 2000)
    return () => clearTimeout(timer)
  })
</script>

<Screen title="Tools" subtitle={machine.session(id)?.title} back={sessionPath(machine, id)}>
  {#if list.problem}<ProblemNote problem={list.problem} />{/if}
  {#if !tools}
    {#if !list.problem}<Spinner />{/if}
  {:else if !tools.supported}
    <Empty title="Not reported">This agent does not say what it has loaded.</Empty>
  {:else if !tools.servers && !tools.skills && !tools.instructions}
    <Empty title="Nothing yet">The agent reports its tools with its first turn.</Empty>
  {:else}
    <Group title="MCP servers" note={tools.live ? 'A switch holds for this session, from its next turn.' : stale}>
      {#each tools.servers ?? [] as server, at (at)}
        <Server {server} {control} />
      {:else}
        <Row title="None" />
      {/each}
    </Group>
    <Group title="Instructions">
      {#each tools.instructions ?? [] as path, at (at)}
        <Row title={path.slice(path.lastIndexOf('/') + 1)} detail={path} />
      {:else}
        <Row title={tools.instructions ? 'None' : 'Not reported'} />
      {/each}
    </Group>
    <Group title="Skills">
      {#each tools.skills ?? [] as { name, description, source }, at (at)}
        <Row title={name} detail={description ?? source} />
      {:else}
        <Row title={tools.skills ? 'None' : 'Not reported'} />
      {/each}
    </Group>
  {/if}
</Screen>
