<!-- @component The fleet's devices, each with what became of every machine's last push to it. -->
<script lang="ts">
  import Trash from '@lucide/svelte/icons/trash-2'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { ago } from '$lib/time.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { enrolment } from './enrolment.svelte'
  import { markRemoved, removed } from './removals'

  type Device = Schemas['Device']

  const { lists }: { lists: { machine: Machine; devices: Device[] }[] } = $props()
  const words = { sent: 'Sent', held: 'Held back', retrying: 'Trying again', refused: 'Refused', expired: 'Gave up' }
  let removing = $state.raw<Device>()

  const entries = $derived(lists.flatMap(({ machine, devices }) => devices.map((device) => ({ machine, device }))))
  const devices = $derived(
    entries
      .map(({ device }) => device)
      .filter(({ id }, i, all) => !removed.value.includes(id) && all.findIndex((other) => other.id === id) === i),
  )

  function outcome({ last }: Device) {
    if (!last) return 'Nothing sent yet'
    return `${words[last.result] ?? last.result} ${ago(last.at)}${last.reason ? `. ${last.reason}` : ''}`
  }
</script>

{#if devices.length}
  <Group title="Devices that get notifications">
    {#each devices as device (device.id)}
      <div class="device" role="group" aria-label={device.name}>
        <div class="text">
          <span>
            {device.name}
            {#if device.id === enrolment.id}<span class="muted">· this device</span>{/if}
          </span>
          {#each entries.filter((entry) => entry.device.id === device.id) as entry (entry.machine.key)}
            <small class={entry.device.last?.result}>
              {machines.several ? `${entry.machine.name}: ` : ''}{outcome(entry.device)}
            </small>
          {/each}
        </div>
        <IconButton icon={Trash} label="Remove {device.name}" onclick={() => (removing = device)} />
      </div>
    {/each}
  </Group>
{/if}

<Confirm
  open={!!removing}
  title="Remove {removing?.name}?"
  action="Remove"
  onconfirm={() => removing && markRemoved([removing.id])}
  onclose={() => (removing = undefined)}
>
  It gets no notifications until someone turns them on there again. To shut a lost device out altogether, remove it from
  your tailnet.
</Confirm>

<style>
  .device {
    display: flex;
    align-items: center;
    gap: var(--s2);
    padding: 10px var(--s2) 10px var(--s4);
  }
  .text {
    display: grid;
    flex: 1;
    overflow-wrap: anywhere;
  }
  small {
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  .retrying {
    color: var(--attention);
  }
  .refused,
  .expired {
    color: var(--danger);
  }
</style>
