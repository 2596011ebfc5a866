<!-- @component The open comparisons of every machine, and the start of another. -->
<script lang="ts">
  import { machines } from '$lib/machine/machines.svelte'
  import { place } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Comparison from './Comparison.svelte'
  import { comparisonsOf } from './comparisons'
  import NewComparison from './NewComparison.svelte'

  const another = place('new')
  const open = $derived(
    machines.all.flatMap((machine) =>
      (comparisonsOf(machine).value ?? []).map((comparison) => ({ machine, comparison })),
    ),
  )
  const known = $derived(!!comparisonsOf(machines.self).value || machines.self.offline)
</script>

<Screen title="Compare agents">
  {#if another.open || (known && open.length === 0)}
    <NewComparison onstarted={() => another.close()} />
  {:else if known}
    {#each open as { machine, comparison } (comparison.id)}<Comparison {machine} {comparison} />{/each}
    <Button wide onclick={() => another.show()}>Compare another task</Button>
  {/if}
</Screen>
