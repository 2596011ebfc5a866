<script lang="ts">
  import Rest from '../Rest.svelte'
  import { Whole } from '../whole.svelte'
  import type { Text } from '../wire'
  import Revealed from './Revealed.svelte'

  const { command }: { command: Text } = $props()
  const whole = new Whole(() => command)
</script>

<pre><Revealed text={whole.text} cites /></pre>
<Rest of={whole} />

<style>
  pre {
    position: relative;
    margin: 0;
    padding: 10px var(--s3) 10px 28px;
    font: var(--text-s) / 1.5 var(--mono);
    white-space: break-spaces;
    overflow-wrap: anywhere;
    /* Right-to-left letters must not reorder the words around them. */
    unicode-bidi: bidi-override;
    direction: ltr;
    font-variant-ligatures: none;
  }
  pre::before {
    content: '$' / '';
    position: absolute;
    left: var(--s3);
    color: var(--text-3);
  }
</style>
