<!-- What one turn used. -->
<script lang="ts">
  import { count, dollars } from '../format'
  import type { TurnEnded } from '../wire'
  import { tokensOf } from './summary'

  const { ended }: { ended: TurnEnded } = $props()

  const tokens = $derived(tokensOf(ended))
  const models = $derived((ended.usage ?? []).map(({ model }) => model).filter(Boolean))
</script>

<dl>
  {#if ended.usage?.length}
    <dt>Tokens</dt>
    <dd>{count(tokens.fresh)} new, {count(tokens.cached)} cached</dd>
  {/if}
  <dt>Cost</dt>
  <dd>{ended.cost_usd === undefined ? 'Not reported' : `${dollars(ended.cost_usd)} at list price`}</dd>
  {#if models.length}
    <dt>{models.length > 1 ? 'Models' : 'Model'}</dt>
    <dd>{models.join(', ')}</dd>
  {/if}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: var(--s1) var(--s3);
    margin: 0 0 var(--s2);
    padding: var(--s2) var(--s3);
    border-radius: var(--radius);
    background: var(--fill);
    color: var(--text-2);
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }
  dt {
    color: var(--text-3);
  }
  dd {
    margin: 0;
  }
</style>
