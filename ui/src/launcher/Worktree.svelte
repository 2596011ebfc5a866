<!-- @component The launcher's choice of a worktree. The project keeps the choice, and the set-up command. -->
<script lang="ts">
  import GitBranch from '@lucide/svelte/icons/git-branch'
  import { projectPath } from '$lib/paths'
  import { local } from '$lib/storage/local'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { changeProject } from '../projects/projects'
  import Suggested from '../projects/Suggested.svelte'
  import type { Launch } from './launch.svelte'

  const { launch }: { launch: Launch } = $props()

  const { machine, dir, project, checkout } = $derived(launch)
  const source = $derived(checkout.pull ? `#${checkout.pull}` : checkout.from)
  const task = new Task()
  let open = $state(false)
  let branch = $state('')
  let base = $state('')
  let setup = $state('')

  function show() {
    ;({ branch = '', base = '' } = checkout)
    // A device may hold one from before projects did.
    setup = project?.setup ?? local.get(`worktree-setup:${machine.key}:${dir}`) ?? ''
    task.problem = undefined
    open = true
  }

  async function use() {
    const changed = setup !== (project?.setup ?? '')
    if (changed && !machine.offline && !(await task.run(() => changeProject(machine, dir, { setup })))) return
    if (!machine.offline) local.set(`worktree-setup:${machine.key}:${dir}`, undefined)
    launch.checkout = source ? { ...checkout, setup } : { branch, base, setup }
    if (!source) launch.choose({ worktree: true })
    open = false
  }

  function without() {
    launch.checkout = {}
    launch.choose({ worktree: false })
    open = false
  }
</script>

{#if launch.worktree}
  <Button icon={GitBranch} onclick={show}><span class="truncate">{source ?? 'New worktree'}</span></Button>
{:else if !project || project.repository}
  <IconButton icon={GitBranch} label="Work in a new worktree" onclick={show} />
{/if}
<Sheet {open} title={source ? `Go on with ${source}` : 'New worktree'} onclose={() => (open = false)}>
  {#if !source}
    <Field mono label="Branch" placeholder="Named after the task" bind:value={branch} />
    <Field mono label="Base" placeholder={project?.base ?? 'The folder’s branch'} bind:value={base} />
  {/if}
  <Field
    mono
    label="Set-up command"
    hint="Runs in each new worktree of this project, before the agent starts."
    bind:value={setup}
  />
  <Suggested value={project?.suggested.setup} bind:into={setup} />
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#if project}
    <Group>
      <Row title="Start from a branch, a pull request or an issue" href={projectPath(machine, project.dir)} />
    </Group>
  {/if}
  {#snippet footer()}
    <Button onclick={without}>No worktree</Button>
    <Button variant="primary" busy={task.busy} onclick={use}>Use a worktree</Button>
  {/snippet}
</Sheet>
