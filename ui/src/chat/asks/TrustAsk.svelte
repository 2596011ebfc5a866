<script lang="ts">
  import ShieldAlert from '@lucide/svelte/icons/shield-alert'
  import { relative } from '../format'
  import { useSource } from '../source'
  import Revealed from '../tools/Revealed.svelte'
  import Card from './Card.svelte'
  import type { CardProps } from './props'

  const { ask, answering, corner }: CardProps = $props()
  const source = useSource()
</script>

<Card
  {answering}
  {corner}
  icon={ShieldAlert}
  title="Trust this folder?"
  allow="Trust"
  deny="Don’t trust"
  answer={{ allow: true }}
>
  <p>
    <span class="mono"><Revealed text={source.dir} /></span> brings its own hooks or agent config, which can run commands
    without asking. Trust loads them from now on.
  </p>
  <ul class="mono">
    {#each ask.files ?? [] as file, at (at)}<li><Revealed text={relative(file, source.dir)} /></li>{/each}
  </ul>
</Card>

<style>
  p,
  ul {
    margin: 0;
    font-size: var(--text-s);
  }
  ul {
    padding: var(--s2) var(--s3);
    border-radius: var(--radius);
    background: var(--fill);
    list-style: none;
  }
</style>
