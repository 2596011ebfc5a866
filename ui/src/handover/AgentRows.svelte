<!-- @component A session's agent. It is left out while there is no other. -->
<script lang="ts">
  import type { Slots } from '$lib/features/feature'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { otherAgents, switchAgent } from './agents'

  const { machine, session }: Slots['modelSheet'] = $props()
  const task = new Task()
  const own = $derived(session.spec.agent)
  const offered = $derived((machine.agents.value ?? []).filter(({ name, problem }) => name === own || !problem))
  const running = $derived(session.turn && !session.turn.outcome)
</script>

{#if otherAgents(machine, own).length > 0}
  <Group
    title="Agent"
    note={running
      ? 'It can be changed once this turn has ended.'
      : 'Another agent, and so its vendor, is told this chat.'}
  >
    {#each offered as { name, title } (name)}
      <Row
        title={name === own ? title : `Continue with ${title}`}
        checked={name === own}
        onclick={() => task.run(() => switchAgent(machine, session, name))}
      />
    {/each}
  </Group>
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
{/if}
