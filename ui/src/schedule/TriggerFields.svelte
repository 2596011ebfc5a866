<script lang="ts">
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import Select from '$lib/ui/Select.svelte'
  import { dayChoices, ownZone, type Trigger } from './trigger'

  const { trigger = $bindable() }: { trigger: Trigger } = $props()
  const kinds = [
    { value: 'once', label: 'Once' },
    { value: 'repeat', label: 'Repeating' },
    { value: 'reset', label: 'At a reset' },
  ] as const
  const zones = $derived(
    [...new Set([ownZone(), 'UTC', ...Intl.supportedValuesOf('timeZone'), trigger.zone])].map((value) => ({
      value,
      label: value.replaceAll('_', ' '),
    })),
  )
  const windows = [
    { value: 0, label: 'Spent or next' },
    { value: 300, label: 'Five hours' },
    { value: 10080, label: 'Seven days' },
  ]
  const repeats = [
    { value: false, label: 'Once' },
    { value: true, label: 'At each reset' },
  ]
</script>

<Group title="When" padded>
  <div class="fields">
    <Segmented wrap label="When" options={kinds} value={trigger.kind} onchange={(kind) => (trigger.kind = kind)} />
    {#if trigger.kind === 'once'}
      <Field label="Date and time" type="datetime-local" required bind:value={trigger.at} />
    {:else if trigger.kind === 'repeat'}
      <Select label="Repeat" options={dayChoices} bind:value={trigger.days} />
      {#if trigger.days === 'cron'}
        <Field
          label="Cron line"
          hint="Minute, hour, day, month, weekday"
          placeholder="30 9 * * mon-fri"
          mono
          required
          bind:value={trigger.cron}
        />
      {:else if trigger.days !== 'hourly'}
        <Field label="Time of day" type="time" required bind:value={trigger.time} />
      {/if}
      <Select label="Time zone" options={zones} bind:value={trigger.zone} />
    {:else}
      <Select
        label="Quota window"
        hint={trigger.window ? undefined : 'The spent one, or else the five-hour one'}
        options={windows}
        bind:value={trigger.window}
      />
      <Field
        label="Minutes after it resets"
        type="number"
        inputmode="numeric"
        min={0}
        max={10080}
        bind:value={trigger.offset}
      />
      <Select label="How often" options={repeats} bind:value={trigger.repeat} />
    {/if}
  </div>
</Group>

<style>
  .fields {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s4);
  }
  /* A date and a time cannot wrap, so large text gives way. */
  .fields :global([type='datetime-local']) {
    font-size: min(1rem, max(16px, 4.8vw));
  }
</style>
