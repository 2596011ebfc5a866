<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import { stored } from '$lib/storage/stored.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { canContain, isContained } from '../contain/contain'
  import LimitFields from './LimitFields.svelte'
  import { defaultLimits, requestOf } from './limits'

  const { machine, id }: { machine: Machine; id: string } = $props()
  const draft = $derived(stored(`loop:${machine.key}:${id}`, ''))
  const starting = new Task()
  let limits = $state(defaultLimits())
  const session = $derived(machine.session(id))
  const offersBox = $derived(
    !!session &&
      !isContained(session) &&
      canContain(machine.agents.value?.find(({ name }) => name === session.spec.agent)),
  )
  let apart = $state(true)
  const contained = $derived(offersBox && apart)

  async function start(event: SubmitEvent) {
    event.preventDefault()
    const request = {
      params: { path: { id } },
      body: { task: draft.value, contained: contained || undefined, ...requestOf(limits) },
    }
    await starting.run(async () => {
      const loop = await call(machine.api.POST('/api/v1/sessions/{id}/loop', request))
      draft.value = ''
      router.go(sessionPath(machine, loop.session), { replace: true })
    })
  }
</script>

<Screen title="Start a loop" subtitle={machine.session(id)?.title} back={sessionPath(machine, id)}>
  <form onsubmit={start}>
    <Field
      label="Task"
      hint="The agent gets it again each time a turn ends. {contained || (session && isContained(session))
        ? ''
        : 'It may edit its folders unasked; anything else still asks.'}"
      multiline
      rows={4}
      required
      bind:value={draft.value}
    />
    {#if offersBox}
      <Group>
        <Switch
          label="Contained, in a session of its own"
          hint="It never asks. In a repository it gets a new worktree, without this chat or its uncommitted changes."
          checked={apart}
          onchange={(on) => (apart = on)}
        />
      </Group>
    {/if}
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
