<script lang="ts" generics="Name extends keyof Slots">
  import { machines } from '../machine/machines.svelte'
  import Lazy from '../ui/Lazy.svelte'
  import type { Slots } from './feature'
  import { fillers } from './registry'

  const { name, props }: { name: Name; props: Slots[Name] } = $props()
</script>

{#each fillers(name) as filler (filler)}
  {#if filler.when?.(props) ?? true}
    <Lazy load={filler.load} {props} optional={!machines.self.online} />
  {/if}
{/each}
