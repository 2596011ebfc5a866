<!-- @component What no undo can take back. -->
<script lang="ts">
  import type { Schemas } from '$lib/api/types'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Remarks from './Remarks.svelte'

  const { lost = [], root }: { lost?: Schemas['FileRemark'][]; root: string } = $props()

  const FEW = 3
  let all = $state(false)
</script>

{#if lost.length}
  <div role="group" aria-label="Cannot be undone">
    <Banner tone="attention">
      Cannot be undone:
      <Remarks {root} remarks={all ? lost : lost.slice(0, FEW)} />
      {#if !all && lost.length > FEW}
        <Button variant="ghost" onclick={() => (all = true)}>Show {lost.length - FEW} more</Button>
      {/if}
    </Banner>
  </div>
{/if}

<style>
  div {
    margin-top: var(--s2);
  }
</style>
