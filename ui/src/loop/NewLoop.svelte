<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import { stored } from '$lib/storage/stored.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import LimitFields from './LimitFields.svelte'
  import { defaultLimits, requestOf } from './limits'

  const { machine, id }: { machine: Machine; id: string } = $props()
  const draft = $derived(stored(`loop:${machine.key}:${id}`, ''))
  const starting = new Task()
  let limits = $state(defaultLimits())

  async function start(event: SubmitEvent) {
    event.preventDefault()
    const request = { params: { path: { id } }, body: { task: draft.value, ...requestOf(limits) } }
    if (!(await starting.run(() => call(machine.api.POST('/api/v1/sessions/{id}/loop', request))))) return
    draft.value = ''
    router.go(sessionPath(machine, id), { replace: true })
  }
</script>

<Screen title="Start a loop" subtitle={machine.session(id)?.title} back={sessionPath(machine, id)}>
  <form onsubmit={start}>
    <Field
      label="Task"
      hint="The agent gets it again each time a turn ends. It may edit its folders unasked; anything else still asks."
      multiline
      rows={4}
      required
      bind:value={draft.value}
    />
    <LimitFields bind:limits />
    {#if starting.problem}<ProblemNote problem={starting.problem} />{/if}
    <Button variant="primary" type="submit" wide busy={starting.busy}>Start the loop</Button>
  </form>
</Screen>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s5);
  }
</style>
