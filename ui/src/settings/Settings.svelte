<script lang="ts">
  import Keyboard from '@lucide/svelte/icons/keyboard'
  import { destinations } from '$lib/features/registry'
  import Slot from '$lib/features/Slot.svelte'
  import { twoPanes } from '$lib/layout'
  import { machines } from '$lib/machine/machines.svelte'
  import { withQuery } from '$lib/paths'
  import { place, router } from '$lib/router.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import Agents from './Agents.svelte'
  import DefaultMode from './DefaultMode.svelte'
  import TailnetStatus from './TailnetStatus.svelte'

  const machine = $derived(machines.get(router.query.get('machine') ?? 'local') ?? machines.self)
  const links = destinations('settings')
</script>

<Screen title="Settings" subtitle={machines.several ? undefined : machine.name}>
  <Slot name="settings" props={{}} />
  {#if links.length > 0 || twoPanes.current}
    <Group>
      {#each links as { label, detail, icon, href } (href)}<Row title={label} {detail} {icon} {href} />{/each}
      {#if twoPanes.current}
        <Row icon={Keyboard} title="Keyboard shortcuts" onclick={() => place('shortcuts').show()} />
      {/if}
    </Group>
  {/if}

  {#if machines.several}
    <Segmented
      label="Settings of"
      options={machines.all.map(({ key, name }) => ({ value: key, label: name }))}
      value={machine.key}
      onchange={(key) => router.go(withQuery(router.path, router.search, 'machine', key), { replace: true })}
    />
  {/if}
  {#each [machine] as shown (shown)}
    {#if shown.offline && shown.info.problem}<ProblemNote tone="attention" problem={shown.info.problem} />{/if}
    <TailnetStatus machine={shown} />
    <DefaultMode machine={shown} />
    <Agents machine={shown} />
    <Slot name="machineSettings" props={{ machine: shown }} />
    {#if shown.info.value}<p class="muted">perch {shown.info.value.version} on {shown.name}</p>{/if}
  {/each}
</Screen>

<style>
  p {
    font-size: 0.8125rem;
    text-align: center;
    overflow-wrap: anywhere;
  }
</style>
