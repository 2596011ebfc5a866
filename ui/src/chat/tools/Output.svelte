<script lang="ts">
  import Cited from '../../files/Cited.svelte'
  import Rest from '../Rest.svelte'
  import { Whole } from '../whole.svelte'
  import type { Text } from '../wire'
  import { stripTerminalCodes } from './hidden'

  const { output, failed = false }: { output: Text; failed?: boolean } = $props()
  const whole = new Whole(() => output)
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<pre class={{ failed }} tabindex="0"><Cited text={stripTerminalCodes(whole.text).trimEnd()} /></pre>
<Rest of={whole} />

<style>
  pre {
    max-height: 320px;
    margin: 0;
    padding: 10px var(--s3);
    overflow-y: auto;
    color: var(--text-2);
    font: var(--text-xs) / 1.55 var(--mono);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    outline-offset: -2px;
  }
  pre:not(:first-child) {
    border-top: 1px solid var(--line);
  }
  .failed {
    color: var(--danger);
  }
</style>
