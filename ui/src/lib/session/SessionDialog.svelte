<!-- @component The items of SessionMenu that need more than a tap. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '../api/client'
  import { machines } from '../machine/machines.svelte'
  import { sessionPath } from '../paths'
  import { router } from '../router.svelte'
  import Button from '../ui/Button.svelte'
  import Confirm from '../ui/Confirm.svelte'
  import Field from '../ui/Field.svelte'
  import Group from '../ui/Group.svelte'
  import ProblemNote from '../ui/ProblemNote.svelte'
  import Row from '../ui/Row.svelte'
  import Sheet from '../ui/Sheet.svelte'
  import { Task } from '../ui/task.svelte'
  import { toast } from '../ui/toast.svelte'
  import { sessionDialog, type DialogRequest } from './dialog.svelte'
  import { titleOf } from './labels'
  import ScheduleWarning from './ScheduleWarning.svelte'
  import { stopSession } from './stop'

  const { request }: { request: DialogRequest } = $props()
  const { machine, session, about } = untrack(() => request)
  const onclose = () => (sessionDialog.request = undefined)
  const params = { path: { id: session.id } }
  const form = $props.id()
  const task = new Task()
  let name = $state((about === 'title' ? session.title : session.workspace) ?? '')

  const workspaces = machines.all
    .flatMap((other) => [...other.sessions.byId.values()].flatMap(({ workspace }) => workspace || []))
    .filter((workspace, i, all) => all.indexOf(workspace) === i)
    .sort()

  async function save(value: string) {
    const body = { [about]: value.trim() }
    if (await task.run(() => call(machine.api.PATCH('/api/v1/sessions/{id}', { params, body })))) onclose()
  }

  async function archive() {
    const returned = await stopSession(machine, session.id)
    await call(machine.api.PATCH('/api/v1/sessions/{id}', { params, body: { archived: true } }))
    if (returned === 0) toast('Stopped and archived')
  }

  async function remove() {
    await call(machine.api.DELETE('/api/v1/sessions/{id}', { params }))
    if (router.path === sessionPath(machine, session.id)) router.go('/', { replace: true })
    machine.sessions.remove(session.id)
  }
</script>

<svelte:window onpopstate={onclose} />

{#if about === 'delete'}
  <Confirm open title="Delete this session?" action="Delete" onconfirm={remove} {onclose}>
    “{titleOf(session)}” and its conversation are removed for good, though earlier backups still hold them. Files in its
    folder stay as they are.
    <ScheduleWarning {machine} needs={(s) => s.session === session.id} />
  </Confirm>
{:else if about === 'archive'}
  <Confirm open title="Stop and archive?" action="Stop and archive" onconfirm={archive} {onclose}>
    “{titleOf(session)}” has not finished. Archiving stops its work{session.queue?.length
      ? ', and puts your queued prompts back in its draft'
      : ''}.
  </Confirm>
{:else}
  <Sheet open title={about === 'title' ? 'Rename' : 'Move to workspace'} {onclose}>
    <form
      id={form}
      onsubmit={(event) => {
        event.preventDefault()
        void save(name)
      }}
    >
      <Field
        label={about === 'title' ? 'Title' : 'Workspace'}
        hint={about === 'title' ? undefined : 'Leave it empty to list the session under its repository.'}
        maxlength={200}
        autofocus
        bind:value={name}
      />
    </form>
    {#if about === 'workspace' && workspaces.length > 0}
      <Group>
        {#each workspaces as workspace (workspace)}
          <Row title={workspace} checked={workspace === session.workspace} onclick={() => save(workspace)} />
        {/each}
      </Group>
    {/if}
    {#if task.problem}<ProblemNote problem={task.problem} />{/if}
    {#snippet footer()}
      <Button variant="primary" type="submit" {form} busy={task.busy}>Save</Button>
    {/snippet}
  </Sheet>
{/if}
