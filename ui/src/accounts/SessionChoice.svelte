<!-- @component A session's account. It is left out while there is nothing to choose. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { choicesOf, DEFAULT } from './accounts'
  import { standing } from './quota'

  const { machine, session }: Slots['modelSheet'] = $props()
  const task = new Task()
  const value = $derived(session.spec.account ?? DEFAULT)
  const choices = $derived(choicesOf(machine, session.spec.agent))
  const running = $derived(session.turn && !session.turn.outcome)

  function change(account: string) {
    const params = { path: { id: session.id } }
    if (account !== value)
      void task.run(() => call(machine.api.PATCH('/api/v1/sessions/{id}', { params, body: { account } })))
  }
</script>

{#if choices.some(({ name }) => name !== value)}
  <Group title="Account" note={running ? 'A switch applies when this turn ends.' : undefined}>
    {#each choices as account (account.name)}
      <Row
        title={account.name}
        detail={standing(account, Date.now())}
        checked={account.name === value}
        onclick={() => change(account.name)}
      />
    {/each}
  </Group>
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
{/if}
