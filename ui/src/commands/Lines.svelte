<!-- A command's output. It keeps to its end until the reader scrolls up. -->
<script lang="ts">
  import Cited from '../files/Cited.svelte'
  import type { Line } from './printout'

  const { lines, whole }: { lines: Line[]; whole: boolean } = $props()

  let box: HTMLElement
  let scrolledUp: boolean | undefined
  // A scroll event can come after the box is gone.
  const onscroll = ({ currentTarget: it }: { currentTarget: HTMLElement }) =>
    (scrolledUp = it.scrollHeight - it.scrollTop - it.clientHeight > 24)

  $effect(() => {
    if (lines.length && !(scrolledUp ?? whole)) box.scrollTop = box.scrollHeight
  })
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class={['output', { whole }]} role="group" aria-label="Output" tabindex="0" bind:this={box} {onscroll}>
  {#each lines as line (line.key)}
    {#if line.gap}
      <p class="gap">Output is left out here</p>
    {:else}
      <p>
        {#each line.runs as run, i (i)}<span class={run.class}><Cited text={run.text} /></span>{/each}
      </p>
    {/if}
  {/each}
</div>

<style>
  .output {
    max-height: min(320px, var(--viewport-height) * 0.35);
    padding: 10px var(--s3);
    overflow-y: auto;
    border-top: 1px solid var(--line);
    color: var(--text-2);
    font: var(--text-xs) / 1.55 var(--mono);
    font-variant-ligatures: none;
    outline-offset: -2px;
  }
  .whole {
    max-height: calc(var(--viewport-height) * 0.6);
  }
  p {
    min-height: 1.55em;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .gap {
    color: var(--text-3);
    font-family: var(--font);
    font-style: italic;
    text-align: center;
  }
  .bold {
    color: var(--text);
    font-weight: 700;
  }
  .dim,
  .grey {
    color: var(--text-3);
  }
  .italic {
    font-style: italic;
  }
  .underline {
    text-decoration: underline;
  }
  .red {
    color: var(--danger);
  }
  .green {
    color: var(--ok);
  }
  .yellow {
    color: var(--attention);
  }
  .blue {
    color: var(--info);
  }
  .magenta {
    color: light-dark(#8f2a9e, #e2a3f0);
  }
  .cyan {
    color: light-dark(#0a6570, #6fd0dc);
  }
  .filled {
    background: color-mix(in srgb, currentColor 12%, transparent);
  }
</style>
