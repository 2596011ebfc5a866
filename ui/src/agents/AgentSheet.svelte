<!-- @component Adds an ACP agent, or changes or removes one. Sessions refer to its name, so that stays as it is. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import ScheduleWarning from '$lib/session/ScheduleWarning.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'

  interface Props {
    machine: Machine
    agent?: Schemas['CustomAgent']
    exists: boolean
    onchange: () => Promise<void>
    onclose: () => void
  }

  const props: Props = $props()
  const { machine, agent, exists, onchange, onclose } = untrack(() => ({ ...props }))
  const form = $props.id()
  const task = new Task()
  let removing = $state(false)
  let title = $state(agent?.title ?? '')
  let command = $state(agent?.command ?? '')

  async function apply(change: () => Promise<unknown>) {
    if (await task.run(() => change().then(onchange))) onclose()
  }

  function save(event: SubmitEvent) {
    event.preventDefault()
    void apply(() => call(machine.api.POST('/api/v1/custom-agents', { body: { title, command, replace: exists } })))
  }

  async function remove(name: string) {
    await call(machine.api.DELETE('/api/v1/custom-agents/{name}', { params: { path: { name } } }))
    await onchange()
    onclose()
  }
</script>

<Sheet open title={exists ? title : 'Add an agent'} {onclose}>
  <form id={form} onsubmit={save}>
    {#if !exists}<Field label="Name" required maxlength={40} bind:value={title} />{/if}
    <Field
      label="Command"
      hint="What starts it in ACP mode. It runs as you, and loads a project’s own config without asking."
      mono
      required
      maxlength={4096}
      bind:value={command}
    />
  </form>
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#snippet footer()}
    {#if exists && agent}
      <Button variant="danger" disabled={task.busy} onclick={() => (removing = true)}>Remove</Button>
    {/if}
    <Button variant="primary" type="submit" {form} busy={task.busy}>{exists ? 'Save' : 'Add'}</Button>
  {/snippet}
</Sheet>

{#if removing && agent}
  <Confirm
    open
    title="Remove {title}?"
    action="Remove it"
    onconfirm={() => remove(agent.name)}
    onclose={() => (removing = false)}
  >
    Its command is forgotten. Its sessions keep their conversations, and run again once you add it back.
    <ScheduleWarning {machine} needs={(s) => s.agent === agent.name} />
  </Confirm>
{/if}

<style>
  form {
    display: grid;
    gap: var(--s4);
  }
</style>
