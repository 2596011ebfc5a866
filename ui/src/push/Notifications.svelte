<!-- @component The part of Settings about notifications. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call, Failure, problemOf, unreachable } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { place } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { toast } from '$lib/ui/toast.svelte'
  import { obstacle } from './browser'
  import Devices from './Devices.svelte'
  import { enrolment, kindsOff } from './enrolment.svelte'
  import InstallSteps from './InstallSteps.svelte'
  import { markRemoved } from './removals'

  const obstacles = {
    lan: 'Notifications do not work over the LAN. Open the app through Tailscale to get them.',
    insecure: 'Notifications need HTTPS. Turn on HTTPS certificates on the DNS page of the Tailscale admin console.',
    unsupported: 'This browser cannot get notifications. An iPhone or iPad needs iOS 16.4 or later.',
    denied: 'Notifications are blocked for this app. Allow them in the browser’s or the phone’s settings.',
  }
  let blocked = $state(obstacle())
  const [switching, testing] = [new Task(), new Task()]
  const choosing = place('kinds')

  const sources = $derived(
    machines.all.map((machine) => ({
      machine,
      settings: machine.resource('push', () => call(machine.api.GET('/api/v1/push')), { keep: true }),
    })),
  )
  const lists = $derived(sources.map(({ machine, settings }) => ({ machine, devices: settings.value?.devices ?? [] })))
  // Machines on different versions know different kinds.
  const kinds = $derived(
    sources
      .flatMap(({ settings }) => settings.value?.kinds ?? [])
      .filter(({ name }, i, all) => all.findIndex((other) => other.name === name) === i),
  )
  const off = $derived(kinds.filter(({ name }) => kindsOff.value.includes(name)).length)
  const problem = $derived(switching.problem ?? testing.problem ?? enrolment.problem)

  $effect(() => {
    const ids = sources.flatMap(({ settings }) => settings.value?.removed ?? [])
    untrack(() => markRemoved(ids))
  })

  async function turn(on: boolean) {
    testing.problem = undefined
    await switching.run(() => (on ? enrolment.turnOn() : enrolment.turnOff()))
    blocked = obstacle()
  }

  /** Gives why a machine's test did not go out. */
  async function testFrom(machine: Machine, id: string) {
    const reason = await call(machine.api.POST('/api/v1/push/devices/{id}/test', { params: { path: { id } } })).then(
      (outcome) => outcome.reason,
      (error) => problemOf(error).detail,
    )
    if (reason) void enrolment.resend(machine)
    return reason && `${machine.name}: ${reason}`
  }

  async function test() {
    const senders = machines.all.filter(({ online }) => online)
    if (!senders.length) throw unreachable()
    const reasons = (await Promise.all(senders.map((machine) => testFrom(machine, enrolment.id!)))).filter(Boolean)
    if (reasons.length)
      throw new Failure({ code: 'not_sent', detail: 'The test did not go out.', remedy: reasons.join(' ') })
    toast(senders.length > 1 ? `Sent from ${senders.length} machines.` : 'Sent.')
  }

  function want(kind: string, wanted: boolean) {
    kindsOff.value = wanted ? kindsOff.value.filter((name) => name !== kind) : [...kindsOff.value, kind]
  }
</script>

<svelte:document onvisibilitychange={() => (blocked = obstacle())} />

{#if blocked}
  <Group title="Notifications" padded>
    {#if blocked === 'not_installed'}<InstallSteps />{:else}<p>{obstacles[blocked]}</p>{/if}
  </Group>
{:else}
  <Group title="Notifications" note="They carry no titles, paths or text of a conversation through the push service.">
    <Switch
      label="Notify this device"
      hint={switching.busy ? 'One moment…' : 'When an agent needs you or finishes, unless you are looking at it'}
      checked={!!enrolment.id}
      disabled={switching.busy}
      onchange={turn}
    />
    {#if enrolment.id}
      <Row title="Notify me when" detail={off ? `${off} switched off` : 'Everything'} onclick={() => choosing.show()} />
      <Row title={testing.busy ? 'Sending…' : 'Send a test'} onclick={() => testing.run(test)} />
    {/if}
  </Group>
  {#if problem}
    <ProblemNote {problem}>
      {#if problem === enrolment.problem}<Button onclick={() => turn(true)}>Try again</Button>{/if}
    </ProblemNote>
  {/if}
{/if}
<Devices {lists} />

<Sheet open={choosing.open} title="Notify me when" onclose={() => choosing.close()}>
  <Group note="To silence one session, mute it in its menu.">
    {#each kinds as { name, label } (name)}
      <Switch {label} checked={!kindsOff.value.includes(name)} onchange={(wanted) => want(name, wanted)} />
    {/each}
  </Group>
</Sheet>
