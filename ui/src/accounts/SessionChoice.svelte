<!-- @component A session's account. It is left out while there is nothing to choose. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import AccountRows from './AccountRows.svelte'
  import { DEFAULT } from './accounts'

  const { machine, session }: Slots['modelSheet'] = $props()
  const task = new Task()
  const value = $derived(session.spec.account ?? DEFAULT)
  const running = $derived(session.turn && !session.turn.outcome)

  function change(account: string) {
    const params = { path: { id: session.id } }
    if (account !== value)
      void task.run(() => call(machine.api.PATCH('/api/v1/sessions/{id}', { params, body: { account } })))
  }
</script>

<AccountRows
  {machine}
  agent={session.spec.agent}
  {value}
  note={running ? 'A switch applies when this turn ends.' : undefined}
  onchange={change}
/>
{#if task.problem}<ProblemNote problem={task.problem} />{/if}
