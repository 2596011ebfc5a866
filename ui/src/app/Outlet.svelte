<!-- @component The screen that the URL names. -->
<script lang="ts">
  import Compass from '@lucide/svelte/icons/compass'
  import { screenAt } from '$lib/features/registry'
  import { machines } from '$lib/machine/machines.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import TopBar from '$lib/ui/TopBar.svelte'
  import { untrack } from 'svelte'

  // A screen's props never change: another path or machine makes another screen.
  const { path }: { path: string } = $props()
  const screen = screenAt(untrack(() => path))
  const key = screen?.params.machine
  const machine = $derived(key ? machines.get(key) : undefined)
</script>

{#if screen && !key}
  <Lazy load={screen.load} props={screen.params} screen />
{:else if screen && machine}
  {#each [machine] as shown (shown)}
    <Lazy load={screen.load} props={{ ...screen.params, machine: shown }} screen />
  {/each}
{:else}
  <TopBar title="Not found" />
  <Empty icon={Compass} title={screen ? 'Unknown machine' : 'No such page'}>
    <p>{screen ? 'This link names a machine that the app has not found.' : 'This link leads nowhere in the app.'}</p>
    <Button href="/">Go home</Button>
  </Empty>
{/if}
