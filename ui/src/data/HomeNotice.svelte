<!-- @component What a restore has reset on each machine, until that is dismissed. -->
<script lang="ts">
  import DatabaseBackup from '@lucide/svelte/icons/database-backup'
  import { call } from '$lib/api/client'
  import { machines } from '$lib/machine/machines.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { dataOf, moment } from './data'
</script>

{#each machines.all as machine (machine.key)}
  {const data = $derived(dataOf(machine))}
  {const restored = $derived(data.value?.restored)}
  {#if restored}
    <Banner tone="attention" icon={DatabaseBackup}>
      {machine.name} was restored on {moment(restored.at)}.
      {#if restored.reset.length > 0}
        Turn back on what you still want:
        <ul>
          {#each restored.reset as line, i (i)}<li>{line}</li>{/each}
        </ul>
      {/if}
      <div class="dismiss">
        <Button onclick={() => attempt(() => call(machine.api.DELETE('/api/v1/data/restored')))}>Dismiss</Button>
      </div>
    </Banner>
  {/if}
{/each}

<style>
  ul {
    margin: var(--s2) 0 0;
    padding-left: var(--s4);
    list-style: disc;
  }
  .dismiss {
    margin-top: var(--s2);
  }
</style>
