<!-- @component The rows summed by one column, each with a bar for its share. -->
<script lang="ts">
  import { baseName } from '$lib/session/labels'
  import { cost, groupBy, sum, type Column, type Measure, type Row, type Sum } from './sums'

  const { rows, column, measure }: { rows: Row[]; column: Column; measure: Measure } = $props()

  const COUNTS = {
    total_tokens: 'Tokens',
    input: 'Input',
    output: 'Output',
    cache_read: 'Cache read',
    cache_write: 'Cache write',
    cache_write_1h: 'Cache write, 1 h',
  }
  const groups = $derived(
    groupBy(rows, column).sort((a, b) =>
      column === 'day' ? b.name.localeCompare(a.name) : b[measure] - a[measure] || b.total_tokens - a.total_tokens,
    ),
  )
  const top = $derived(Math.max(...groups.map((group) => group[measure])) || 1)
</script>

{#snippet cells(spent: Sum)}
  <td>{cost(spent)}</td>
  {#each Object.keys(COUNTS) as field (field)}<td>{spent[field as keyof Sum].toLocaleString()}</td>{/each}
{/snippet}

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="scroll" role="region" aria-label="Usage by {column}" tabindex="0">
  <table>
    <thead>
      <tr>
        <th scope="col" class="name">{column}</th>
        {#each ['Cost', ...Object.values(COUNTS)] as title (title)}<th scope="col">{title}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each groups as group (group.name)}
        <tr>
          <th scope="row" title={group.name}>
            {(column === 'project' ? baseName(group.name) : group.name) || 'Unknown'}
            <div class="bar" style:width="{(100 * group[measure]) / top}%"></div>
          </th>
          {@render cells(group)}
        </tr>
      {/each}
    </tbody>
    <tfoot><tr><th scope="row">Total</th>{@render cells(sum(groups))}</tr></tfoot>
  </table>
</div>

<style>
  .scroll {
    flex: none;
    overflow-x: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: var(--text-s);
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: var(--s2) var(--s3);
    font-weight: inherit;
    text-align: end;
    white-space: nowrap;
  }
  th:first-child {
    min-width: 9.5rem;
    text-align: start;
    white-space: normal;
    overflow-wrap: anywhere;
  }
  thead {
    color: var(--text-3);
    font-size: var(--text-xs);
  }
  .name {
    text-transform: capitalize;
  }
  tbody tr,
  tfoot {
    border-top: 1px solid var(--line);
  }
  tfoot {
    font-weight: 600;
  }
  .bar {
    height: 4px;
    margin-top: var(--s1);
    border-radius: 2px;
    background: var(--info);
  }
</style>
