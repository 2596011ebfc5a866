<!-- @component What became of the files during a turn. -->
<script lang="ts">
  import Fold from '../Fold.svelte'
  import { useSource } from '../source'
  import ChangedFiles from './ChangedFiles.svelte'
  import Lost from './Lost.svelte'
  import type { TurnRecord } from './reducer'
  import Remarks from './Remarks.svelte'

  const { record }: { record: TurnRecord } = $props()

  const source = useSource()
</script>

{#if record.diffs.length}<ChangedFiles diffs={record.diffs} more={record.more} />{/if}
<Lost lost={record.lost} root={source.dir} />
{#if record.apart?.length}
  <Fold>
    {#snippet head()}Other changes during this turn{/snippet}
    <Remarks remarks={record.apart} root={source.dir} />
  </Fold>
{/if}
