<!-- The last lines of a command that is still running. -->
<script lang="ts">
  import { asOnTerminal } from './hidden'

  const { text }: { text: string } = $props()
  const lines = $derived(asOnTerminal(text).trimEnd())
</script>

{#if lines}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div role="group" aria-label="Output so far" tabindex="0"><pre>{lines}</pre></div>
{/if}

<style>
  /* A reversed column starts at its end, and stays there until it is scrolled. */
  div {
    display: flex;
    flex-direction: column-reverse;
    max-height: min(11rem, var(--viewport-height) * 0.25);
    margin-bottom: var(--s1);
    overflow-y: auto;
    border-radius: var(--radius);
    background: var(--fill);
    outline-offset: -2px;
  }
  pre {
    margin: 0;
    padding: var(--s2) var(--s3);
    color: var(--text-2);
    font: var(--text-xs) / 1.55 var(--mono);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
