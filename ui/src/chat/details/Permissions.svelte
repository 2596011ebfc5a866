<script lang="ts">
  import { projectPath } from '$lib/paths'
  import { folderOf } from '$lib/session/labels'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { projectAt } from '../../projects/projects'
  import { plural } from '../format'
  import type { Remote } from '../remote'
  import type { Changes, Session } from '../wire'
  import Allowlist from './Allowlist.svelte'

  const { remote, session }: { remote: Remote; session: Session } = $props()

  const { spec } = $derived(session)
  const switching = new Task()
  const project = $derived(projectAt(remote.machine, folderOf(session)).value)
  const change = (changes: Changes) => switching.run(() => remote.change(changes))
</script>

<Group
  title="Runs without asking"
  note="Changes apply from the next call. Questions, plans and what your own rules in the agent’s config ask about always wait for you."
>
  <Switch
    label="All edits"
    hint="Wherever the file is"
    checked={spec.auto_approve_writes}
    onchange={(on) => change({ auto_approve_writes: on })}
  />
  <Switch
    label="All commands"
    checked={spec.auto_approve_commands}
    onchange={(on) => change({ auto_approve_commands: on })}
  />
  <Allowlist allowlist={spec.allowlist ?? []} save={(allowlist) => remote.change({ allowlist })} />
  {#if project?.allowlist}
    <Row
      title="{plural(project.allowlist.length, 'more call')} in the whole project"
      href={projectPath(remote.machine, project.dir)}
    />
  {/if}
</Group>
{#if switching.problem}<ProblemNote problem={switching.problem} />{/if}
