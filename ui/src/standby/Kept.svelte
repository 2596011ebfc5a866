<!-- @component What a machine keeps for others, and how much room it gives them. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { ago } from '$lib/time.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { bytes } from '../chat/format'
  import { copyPath, shelfOf } from './standby'

  const { machine }: { machine: Machine } = $props()
  const GIB = 2 ** 30
  const shelf = $derived(shelfOf(machine).value)
  let ending = $state.raw<Schemas['Node']>()

  const of = ({ id }: Schemas['Node']) => ({ params: { path: { machine: id } } })
  const revoke = () => call(machine.api.DELETE('/api/v1/senders/{machine}', of(ending!)))
  const choices = (sender: Schemas['Node']) => [
    ...[2, 10, 50, 200].map((size) => ({
      label: `Up to ${size} GiB`,
      onselect: () =>
        attempt(() =>
          call(machine.api.PUT('/api/v1/senders/{machine}', { ...of(sender), body: { budget: size * GIB } })),
        ),
    })),
    { label: 'Delete its copies', danger: true, onselect: () => (ending = sender) },
  ]
</script>

{#each shelf?.senders ?? [] as { machine: sender, used, budget } (sender.id)}
  <Group title="Kept here for {sender.name}">
    <Row title="{bytes(used)} of {+(budget / GIB).toFixed(2)} GiB" detail="The oldest are dropped first">
      <Menu label="Options for the copies of {sender.name}" items={choices(sender)} />
    </Row>
    {#each shelf!.copies.filter((copy) => copy.machine.id === sender.id) as copy (copy.id)}
      <Row title={copy.title} detail="Turn {copy.turn}, {ago(copy.active_at)}" href={copyPath(machine, copy.id)} />
    {/each}
  </Group>
{/each}
<Confirm
  open={!!ending}
  title="Delete the copies?"
  action="Delete"
  onconfirm={revoke}
  onclose={() => (ending = undefined)}
>
  {machine.name} stops being the standby of {ending?.name}. If that machine is lost, so are these sessions.
</Confirm>
