<!-- @component A column for each day. The table has the same numbers. -->
<script lang="ts">
  import { count, dollars } from '../chat/format'
  import { addDays, cost, groupBy, type Measure, type Row } from './sums'

  const { rows, from, to, measure }: { rows: Row[]; from: string; to: string; measure: Measure } = $props()

  const days = $derived(groupBy(rows, 'day'))
  const place = (day: string) => (Date.parse(day) - Date.parse(from)) / 86_400_000
  const width = $derived(place(addDays(to, 1)))
  const top = $derived(Math.max(0, ...days.map((day) => day[measure])))
  const highest = $derived(measure === 'cost_usd' ? dollars(top) : `${count(top)} tokens`)
  const label = (day: string) =>
    new Date(day).toLocaleDateString(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' })
</script>

{#if top > 0}
  <figure>
    <figcaption>{highest} on the highest day</figcaption>
    <svg viewBox="0 0 {width} 100" preserveAspectRatio="none" role="img" aria-label="By day, up to {highest}">
      {#each days as day (day.name)}
        {const height = $derived(day[measure] && Math.max(1, (100 * day[measure]) / top))}
        <rect x={place(day.name) + 0.12} y={100 - height} width="0.76" {height}>
          <title>{label(day.name)}: {cost(day)}, {count(day.total_tokens)} tokens</title>
        </rect>
      {/each}
    </svg>
    <div><span>{label(from)}</span><span>{label(to)}</span></div>
  </figure>
{/if}

<style>
  figure {
    margin: 0;
    color: var(--text-3);
    font-size: var(--text-xs);
  }
  svg {
    display: block;
    width: 100%;
    height: 140px;
    margin: var(--s1) 0;
    border-top: 1px dashed var(--line);
    border-bottom: 1px solid var(--line-strong);
    fill: var(--info);
  }
  div {
    display: flex;
    justify-content: space-between;
  }
</style>
