<!-- Text with its invisible and direction-changing characters shown by their code points. -->
<script lang="ts">
  import Cited from '../../files/Cited.svelte'
  import { revealHidden } from './hidden'

  /** With `cites`, its paths are links. */
  const { text, cites = false }: { text: string; cites?: boolean } = $props()
</script>

{#each revealHidden(text) as run, at (at)}{#if run.code}<mark title="A hidden character">
      {run.code}
    </mark>{:else if cites}<Cited text={run.text} />{:else}{run.text}{/if}{/each}

<style>
  mark {
    margin: 0 1px;
    padding: 0 3px;
    border: 1px solid var(--danger);
    border-radius: 4px;
    background: var(--danger-soft);
    color: var(--danger);
    font: 600 0.85em var(--mono);
    white-space: nowrap;
  }
</style>
