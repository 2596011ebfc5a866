<script lang="ts">
  import Thermometer from '@lucide/svelte/icons/thermometer'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { duration } from '$lib/time.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import Select from '$lib/ui/Select.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { hostOf } from './host'
  import ResumeButton from './ResumeButton.svelte'

  const { machine }: { machine: Machine } = $props()
  const resource = $derived(hostOf(machine))
  const host = $derived(resource.value)
  const awake = [
    { value: 'off', label: 'Never' },
    { value: 'working', label: 'At work' },
    { value: 'always', label: 'Always' },
  ] as const
  /** Counts refusals, each of which puts the lists back to what is stored. */
  let refused = $state(0)

  $effect(() => {
    const timer = setInterval(() => resource.refresh(), 5000) // A new temperature is not announced.
    return () => clearInterval(timer)
  })

  const change = (body: Schemas['HostChanges']) =>
    attempt(async () => {
      try {
        resource.set(await call(machine.api.PATCH('/api/v1/host', { body })))
      } catch (error) {
        refused++
        throw error
      }
    })

  const choices = (current: number, usual: number[], label: (value: number) => string) =>
    [...new Set([current, ...usual])].sort((a, b) => a - b).map((value) => ({ value, label: label(value) }))
  const degrees = (value: number) => `${value} °C`
  const cap = (seconds: number) => (seconds ? duration(seconds * 1000).replace(' 00m', '') : 'No cap')
</script>

<Screen title="Sleep and heat" subtitle={machines.several ? machine.name : undefined} back="/app/settings">
  {#if resource.problem}<ProblemNote problem={resource.problem} />{/if}
  {#if host}
    {const { heat } = $derived(host)}
    {#if host.trip}<ProblemNote problem={host.trip} tone="attention"><ResumeButton {machine} /></ProblemNote>{/if}
    {#each host.problems as problem (problem.code)}<ProblemNote {problem} tone="attention" />{/each}
    <Group
      title="Keep awake"
      note="{host.held
        ? 'It is being kept awake now.'
        : 'It may sleep now.'} The phone cannot reach a sleeping machine, and its schedules do not wake it."
      padded
    >
      <Segmented label="Keep awake" options={awake} value={host.awake} onchange={(awake) => change({ awake })} />
    </Group>
    <Group title="Heat">
      <Row
        title={heat
          ? heat.pressure
            ? `Thermal pressure is ${heat.pressure}`
            : degrees(heat.celsius ?? 0)
          : 'No temperature sensor'}
        icon={Thermometer}
      />
      <Switch
        label="Thermal guard"
        hint="After a minute of heat, or too long awake: stop all turns and loops, and let the machine sleep."
        checked={host.guard}
        onchange={(guard) => change({ guard })}
      />
    </Group>
    {#if host.guard}
      {#key refused}
        <div class="limits">
          {#if heat?.celsius}
            <Select
              label="Too hot at"
              value={host.hot_celsius}
              options={choices(host.hot_celsius, [75, 80, 85, 90, 95], degrees)}
              onchange={(hot_celsius) => change({ hot_celsius })}
            />
          {/if}
          <Select
            label="Awake at most"
            value={host.max_awake_seconds}
            options={choices(
              host.max_awake_seconds,
              [0, 1, 2, 4, 8, 12, 24].map((hours) => hours * 3600),
              cap,
            )}
            onchange={(max_awake_seconds) => change({ max_awake_seconds })}
          />
          {#if heat?.celsius && host.power_off}
            <Select
              label="Power off at"
              value={host.ceiling_celsius}
              options={choices(host.ceiling_celsius, [90, 95, 100, 105], degrees)}
              onchange={(ceiling_celsius) => change({ ceiling_celsius })}
            />
          {/if}
        </div>
      {/key}
    {/if}
    <Group title="With a grant" note="Each needs a privilege. On the machine, perch host grant shows them.">
      <Switch
        label="Work with the lid shut"
        hint="Never put it in a bag like this."
        checked={host.lid_shut}
        onchange={(lid_shut) => change({ lid_shut })}
      />
      <Switch
        label="Power off as a last resort"
        hint="If it stays dangerously hot after the guard has stopped everything."
        checked={host.power_off}
        disabled={!host.guard && !host.power_off}
        onchange={(power_off) => change({ power_off })}
      />
    </Group>
  {/if}
</Screen>

<style>
  .limits {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr));
    gap: var(--s3);
  }
</style>
