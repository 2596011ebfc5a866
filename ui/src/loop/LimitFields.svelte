<script lang="ts">
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import type { Limits } from './limits'

  const { limits = $bindable() }: { limits: Limits } = $props()
</script>

<Group title="It ends at the first of these" padded>
  <div class="fields">
    <div class="numbers">
      <Field label="Turns" type="number" inputmode="numeric" required min={1} max={10000} bind:value={limits.turns} />
      <Field label="Dollars" type="number" inputmode="decimal" required min={0} step="any" bind:value={limits.usd} />
      <Field
        label="Hours"
        type="number"
        inputmode="decimal"
        placeholder="Any"
        min={0}
        max={8760}
        step="any"
        bind:value={limits.hours}
      />
    </div>
    {#if limits.usd === 0}<p class="muted">With 0 dollars, there is no spend limit.</p>{/if}
    <Field
      label="The agent says"
      placeholder={limits.check ? '' : 'LOOP COMPLETE'}
      maxlength={200}
      bind:value={limits.phrase}
    />
    <Field
      label="A command succeeds"
      hint="It runs in the session’s folder after each turn."
      placeholder="make test"
      mono
      maxlength={4096}
      bind:value={limits.check}
    />
  </div>
</Group>
<Group>
  <Switch
    label="Wait for a spent quota"
    hint="Go on at its reset instead of ending."
    checked={limits.wait}
    onchange={(wait) => (limits.wait = wait)}
  />
</Group>

<style>
  .fields {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s4);
  }
  .numbers {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(5rem, 100%), 1fr));
    gap: var(--s3);
  }
</style>
