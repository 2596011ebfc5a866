<!-- @component What a project remembers. -->
<script lang="ts">
  import type { Mode, Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { router } from '$lib/router.svelte'
  import { baseName, modes } from '$lib/session/labels'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Select from '$lib/ui/Select.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import Allowlist from '../chat/details/Allowlist.svelte'
  import NamedCommands from './NamedCommands.svelte'
  import { changeProject, projectAt } from './projects'
  import TextSetting from './TextSetting.svelte'

  const { machine }: { machine: Machine } = $props()

  const dir = $derived(router.query.get('dir') ?? '~')
  const { value: project, problem } = $derived(projectAt(machine, dir))
  const agents = $derived(machine.agents.value ?? [])
  const agent = $derived(agents.find(({ name }) => name === project?.agent))
  const save = (changes: Schemas['ProjectChanges']) => changeProject(machine, dir, changes)
  const change = (changes: Schemas['ProjectChanges']) => void attempt(() => save(changes))
  const unset = { value: '', label: 'As last chosen' } as const
</script>

<Screen title="Project settings" subtitle={baseName(dir)}>
  {#if problem}<ProblemNote {problem} />{/if}
  {#if project}
    <Group padded title="New sessions" note="What you choose in the launcher is kept here too.">
      <Select
        label="Agent"
        value={project.agent ?? ''}
        options={[unset, ...agents.map(({ name, title }) => ({ value: name, label: title }))]}
        onchange={(agent) => change({ agent, model: '', effort: '' })}
      />
      {#if agent?.models?.length}
        <Select
          label="Model"
          value={project.model ?? ''}
          options={agent.models.map(({ id, title }) => ({ value: id, label: title }))}
          onchange={(model) => change({ model, effort: '' })}
        />
      {/if}
      <Select
        label="Mode"
        value={project.mode ?? ''}
        options={[unset, ...Object.entries(modes).map(([value, { label }]) => ({ value: value as Mode, label }))]}
        onchange={(mode: Mode | '') => change({ mode })}
      />
    </Group>
    {#if project.repository}
      <Group title="Worktrees">
        <Switch
          label="A worktree for each task"
          checked={!!project.worktree}
          onchange={(worktree) => change({ worktree })}
        />
        <TextSetting
          label="Base branch"
          empty="The folder’s branch"
          value={project.base}
          save={(base) => save({ base })}
        />
        <TextSetting
          label="Ignored files to copy"
          hint="One path or pattern on each line."
          multiline
          value={project.copy?.join('\n')}
          suggested={project.suggested.copy?.join('\n')}
          save={(text) => save({ copy: text.split('\n') })}
        />
        <TextSetting
          label="Set-up command"
          hint="Runs before the agent starts. $PERCH_REPOSITORY is the main checkout."
          value={project.setup}
          suggested={project.suggested.setup}
          save={(setup) => save({ setup })}
        />
        <TextSetting
          label="More folders for Contained mode"
          hint="One on each line. They can be read, and not changed."
          multiline
          value={project.folders?.join('\n')}
          save={(text) => save({ folders: text.split('\n') })}
        />
      </Group>
    {/if}
    <Group title="Commands" note="Each named one is a button above the composer.">
      <TextSetting
        label="Check"
        hint="Changes says whether it has passed on exactly the files that it shows."
        value={project.check}
        suggested={project.suggested.check}
        save={(check) => save({ check })}
      />
      <NamedCommands commands={project.commands ?? []} save={(commands) => save({ commands })} />
    </Group>
    <Group title="Runs without asking" note="In every session of this project, from the next call.">
      <Allowlist allowlist={project.allowlist ?? []} save={(allowlist) => save({ allowlist })} />
    </Group>
  {/if}
</Screen>
