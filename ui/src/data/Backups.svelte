<!-- @component The backups that one machine keeps by itself. -->
<script lang="ts">
  import Trash from '@lucide/svelte/icons/trash-2'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { bytes } from '../chat/format'
  import { dataOf, moment } from './data'

  const { machine }: { machine: Machine } = $props()
  const data = $derived(dataOf(machine))
  const task = new Task()
  const problem = $derived(task.problem ?? data.problem ?? data.value?.problem)
  let doomed = $state<Schemas['KeptBackup']>()

  const kinds = { daily: 'Daily', schema: 'Before an upgrade', replaced: 'Before a restore' }

  const make = () => task.run(async () => data.set(await call(machine.api.POST('/api/v1/data/backups'))))
  const remove = () =>
    doomed && call(machine.api.DELETE('/api/v1/data/backups/{name}', { params: { path: { name: doomed.name } } }))
</script>

<Screen title="Backups" subtitle={machine.name} back="/app/settings">
  {#if problem}<ProblemNote {problem} />{/if}
  {#if data.value}
    <Group
      note="perch makes one each day and keeps it for a week. A deleted session stays in the backups from before its deletion. To go back to one, run “perch backups” and “perch restore” on the machine."
    >
      {#each data.value.backups as backup (backup.name)}
        {const title = $derived(moment(backup.at))}
        <Row {title} detail="{kinds[backup.kind]} · {bytes(backup.bytes)}">
          <IconButton icon={Trash} label="Delete the backup of {title}" onclick={() => (doomed = backup)} />
        </Row>
      {:else}
        <Row title="None yet" />
      {/each}
    </Group>
    <Button busy={task.busy} onclick={make}>Back up now</Button>
  {/if}
</Screen>

<Confirm
  open={!!doomed}
  title="Delete this backup?"
  action="Delete"
  onconfirm={remove}
  onclose={() => (doomed = undefined)}
>
  Whatever only this backup holds is gone for good.
</Confirm>
