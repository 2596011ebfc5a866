<!-- @component In a session's details: the way to the terminal. -->
<script lang="ts">
  import ScrollText from '@lucide/svelte/icons/scroll-text'
  import Terminal from '@lucide/svelte/icons/terminal'
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import CopyButton from '../chat/CopyButton.svelte'
  import { readerPath } from './actions'

  const { machine, session }: Slots['sessionDetails'] = $props()
  const task = new Task()
  let line = $state('')

  async function park() {
    const params = { path: { id: session.id } }
    line = (await call(machine.api.POST('/api/v1/sessions/{id}/terminal', { params }))).line
  }
</script>

<Group title="Terminal">
  <Row icon={Terminal} title="Continue in terminal" detail="Parks the agent here" onclick={() => task.run(park)} />
  <Row
    icon={ScrollText}
    title="Transcript"
    detail="As the agent stored it"
    href={readerPath(machine, session.conversation ?? '')}
  />
</Group>
{#if task.problem}<ProblemNote problem={task.problem} />{/if}
{#if line}
  <Group padded title="Run either on {machine.name}" note="What you do there shows up here when you quit it.">
    {#each [`perch resume ${session.id.slice(0, 8)}`, line] as command (command)}
      <div><code>{command}</code><CopyButton label="Copy the command" text={() => command} /></div>
    {/each}
  </Group>
{/if}

<style>
  div {
    display: flex;
    align-items: center;
    gap: var(--s2);
  }
  code {
    flex: 1;
    min-width: 0;
    font: var(--text-s) / 1.5 var(--mono);
    overflow-wrap: anywhere;
  }
</style>
