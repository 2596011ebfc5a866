<!-- @component Adds or edits a schedule: for the session `id`, or else with a new session for each run. -->
<script lang="ts">
  import Folder from '@lucide/svelte/icons/folder'
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Mode } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import FolderPicker from '$lib/session/FolderPicker.svelte'
  import { baseName, modes } from '$lib/session/labels'
  import { stored } from '$lib/storage/stored.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Select from '$lib/ui/Select.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { choicesOf, DEFAULT } from '../accounts/accounts'
  import { canContain } from '../contain/contain'
  import LimitFields from '../loop/LimitFields.svelte'
  import { defaultLimits, limitsOf, requestOf as loopOf } from '../loop/limits'
  import { defaultTrigger, requestOf, triggerOf, type Schedule } from './trigger'
  import TriggerFields from './TriggerFields.svelte'

  const { machine, id, edited }: { machine: Machine; id?: string; edited?: Schedule } = $props()
  const old = untrack(() => edited)
  const edits = $state({ draft: { value: old?.prompt ?? '' }, dir: { value: old?.dir ?? '' } })
  const draft = $derived(old ? edits.draft : stored(`schedule:${machine.key}:${id ?? ''}`, ''))
  const dir = $derived(old ? edits.dir : stored(`schedule-dir:${machine.key}`, ''))
  const saving = new Task()
  const finished = old?.state === 'done'
  let trigger = $state(old ? { ...triggerOf(old), ...(finished && { at: defaultTrigger().at }) } : defaultTrigger())
  const untouched = untrack(() => JSON.stringify(trigger))
  let limits = $state(old?.loop ? limitsOf(old.loop) : defaultLimits())
  let looped = $state(!!old?.loop)
  let picking = $state(false)
  let chosen = $state<Pick<Schedule, 'agent' | 'account' | 'mode' | 'model'>>({
    agent: old?.agent,
    account: old?.lacks === 'account' ? DEFAULT : old?.account,
    mode: old?.mode,
    model: old?.model,
  })

  const agents = $derived(machine.agents.value?.filter(({ name, problem }) => !problem || name === old?.agent) ?? [])
  const agent = $derived(agents.find(({ name }) => name === chosen.agent) ?? (chosen.agent ? undefined : agents[0]))
  const accounts = $derived(choicesOf(machine, agent?.name ?? ''))
  const noAuto = $derived(accounts.find(({ name }) => name === chosen.account)?.models?.[0]?.no_auto)
  const offered = $derived(
    ((agent?.modes ?? []) as Mode[]).filter(
      (mode) => (mode !== 'auto' || !noAuto) && (mode !== 'contained' || canContain(agent) || old?.mode === mode),
    ),
  )
  const mode = $derived(
    offered.find((mode) => mode === chosen.mode) ?? (canContain(agent) ? 'contained' : 'accept_edits'),
  )

  async function save(event: SubmitEvent) {
    event.preventDefault()
    if (!id && !dir.value) return void (picking = true)
    const place = id
      ? { ...chosen, session: id }
      : { ...chosen, dir: dir.value, agent: agent?.name ?? chosen.agent, mode }
    // The form rounds to minutes, which must not count as a change of trigger.
    const when =
      old && !finished && JSON.stringify(trigger) === untouched
        ? { at: old.at, cron: old.cron, zone: old.zone, reset: old.reset }
        : requestOf(trigger)
    const body = {
      prompt: draft.value,
      ...place,
      ...when,
      grace_seconds: old?.grace_seconds,
      loop: looped ? loopOf(limits) : undefined,
    }
    const send = () =>
      old
        ? machine.api.PUT('/api/v1/schedules/{id}', { params: { path: { id: old.id } }, body })
        : machine.api.POST('/api/v1/schedules', { body })
    if (!(await saving.run(() => call(send())))) return
    draft.value = ''
    router.go('/app/schedules', { replace: true })
  }
</script>

<Screen
  title={old ? 'Edit the schedule' : 'Schedule a prompt'}
  subtitle={id ? machine.session(id)?.title : machine.name}
  back={id && !old ? sessionPath(machine, id) : '/app/schedules'}
>
  <form onsubmit={save}>
    {#if old?.state === 'broken'}
      <ProblemNote
        tone="attention"
        problem={{
          detail: old.detail ?? '',
          remedy: old.lacks === 'account' ? `Saving moves it to the account ${chosen.account ?? DEFAULT}.` : undefined,
        }}
      />
    {/if}
    <Field label="Prompt" multiline required bind:value={draft.value} />
    {#if finished}<p class="muted">This schedule has finished. Saving sets it to run again.</p>{/if}
    <TriggerFields bind:trigger />
    {#if !id}
      <Group title="In a new session each time">
        <Row
          title={dir.value ? baseName(dir.value) : 'Choose a folder'}
          detail={dir.value}
          icon={Folder}
          onclick={() => (picking = true)}
        />
      </Group>
      {#if !agent && chosen.agent && agents.length > 0}
        <Select
          label="Agent"
          value={chosen.agent}
          options={[
            { value: chosen.agent, label: `${chosen.agent} (removed)` },
            ...agents.map(({ name, title }) => ({ value: name, label: title })),
          ]}
          onchange={(agent) => (chosen = { agent })}
        />
      {:else if agent}
        <div class="choices">
          <Select
            label="Agent"
            value={agent.name}
            options={agents.map(({ name, title }) => ({ value: name, label: title }))}
            onchange={(agent) => (chosen = { agent })}
          />
          <Select
            label="Mode"
            value={mode}
            options={offered.map((value) => ({ value, label: modes[value].label }))}
            onchange={(mode) => (chosen.mode = mode)}
          />
          {#if accounts.length > 1}
            <Select
              label="Account"
              value={chosen.account ?? DEFAULT}
              options={accounts.map(({ name }) => ({ value: name, label: name }))}
              onchange={(name) => (chosen.account = name)}
            />
          {/if}
        </div>
      {/if}
    {/if}
    <Group>
      <Switch
        label="Run it as a loop"
        hint="Give the prompt again after each turn, until a limit."
        checked={looped}
        onchange={(on) => (looped = on)}
      />
    </Group>
    {#if looped}<LimitFields bind:limits />{/if}
    {#if saving.problem}<ProblemNote problem={saving.problem} />{/if}
    <Button variant="primary" type="submit" wide busy={saving.busy}>{old ? 'Save' : 'Add the schedule'}</Button>
  </form>
</Screen>

<FolderPicker
  {machine}
  open={picking}
  start={dir.value || undefined}
  onpick={(path) => {
    dir.value = path
    picking = false
  }}
  onclose={() => (picking = false)}
/>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s5);
  }
  .choices {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(8rem, 100%), 1fr));
    gap: var(--s3);
  }
</style>
