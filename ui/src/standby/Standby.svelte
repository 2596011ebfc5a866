<!-- @component Chooses a machine's standby, and shows what it keeps for others. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { baseName } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { nodeOf, tooOld } from '../move/machines'
  import { projectsOf } from '../projects/projects'
  import Kept from './Kept.svelte'
  import { standbyOf } from './standby'

  const { machine }: { machine: Machine } = $props()
  const task = new Task()
  const resource = $derived(standbyOf(machine))
  const now = $derived(resource.value)
  const others = $derived(machines.all.filter((other) => other !== machine))
  const current = $derived(now?.machine && machines.get(now.machine.id))
  const copies = $derived(Object.values(now?.copies ?? {}))
  // Nothing is sent before the button, so projects can be left out first.
  let picked = $state.raw<Machine>()
  let unsaved = $state.raw<string[]>()
  let ending = $state(false)
  const to = $derived(picked ?? current ?? others[0])
  const leaveOut = $derived(unsaved ?? now?.leave_out ?? [])
  const dirs = $derived([
    ...new Set([...(projectsOf(machine).value?.projects ?? []).map(({ dir }) => dir), ...leaveOut]),
  ])
  const trouble = $derived(task.problem ?? resource.problem ?? projectsOf(machine).problem)

  async function save(keeper: Machine) {
    const params = { path: { machine: nodeOf(machine) } }
    await call(keeper.api.PUT('/api/v1/senders/{machine}', { params, body: {} })).catch(tooOld(keeper))
    const body = { machine: nodeOf(keeper), leave_out: leaveOut }
    resource.set(await call(machine.api.PUT('/api/v1/standby', { body })))
    picked = unsaved = undefined
  }

  const end = async () => resource.set(await call(machine.api.DELETE('/api/v1/standby')))
  const copy = (dir: string, on: boolean) =>
    (unsaved = on ? leaveOut.filter((other) => other !== dir) : [...leaveOut, dir])
</script>

<Screen title="Standby" subtitle="For {machine.name}" back="/app/machines">
  {#if now?.problem}<ProblemNote tone="attention" problem={now.problem} />{/if}
  {#if now?.machine}
    <Group>
      <Row
        title="{now.machine.name} keeps copies"
        detail="{copies.filter((one) => one.current).length} of {copies.length} are up to date"
      >
        <Button onclick={() => (ending = true)}>End</Button>
      </Row>
    </Group>
  {/if}
  {#if now && to}
    <Group
      title="Keep copies on"
      note="After each turn, {to.name} gets the chat, the agent’s memory, the repository’s history and the uncommitted files of each session of the last two weeks. Its owners can read them. While {machine.name} is off, you can go on there."
    >
      {#each others as other (other.key)}
        <Row title={other.name} checked={other === to} onclick={() => (picked = other)} />
      {/each}
    </Group>
    {#if dirs.length > 0}
      <Group title="Projects" note="New projects are copied too.">
        {#each dirs as dir (dir)}
          <Switch label={baseName(dir)} hint={dir} checked={!leaveOut.includes(dir)} onchange={(on) => copy(dir, on)} />
        {/each}
      </Group>
    {/if}
    {#if projectsOf(machine).value && (to !== current || unsaved || now.problem)}
      <Button wide variant="primary" busy={task.busy} onclick={() => task.run(() => save(to))}>
        {to === current ? 'Save' : `Start copying to ${to.name}`}
      </Button>
    {/if}
  {:else if now}
    <Empty title="It takes a second machine">
      Install perch on one that is always on, and open the app by its name on your tailnet.
    </Empty>
  {/if}
  {#if trouble}<ProblemNote problem={trouble} />{/if}
  <Kept {machine} />
</Screen>
<Confirm open={ending} title="End the standby?" action="End it" onconfirm={end} onclose={() => (ending = false)}>
  The copies on {now?.machine?.name} are deleted. The sessions on {machine.name} stay as they are.
</Confirm>
