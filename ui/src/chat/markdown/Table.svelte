<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import Maximize from '@lucide/svelte/icons/maximize-2'
  import Rows from '@lucide/svelte/icons/rows-3'
  import Grid from '@lucide/svelte/icons/table'
  import type { Tokens } from 'marked'
  import { enlarged } from './enlarged.svelte'
  import FullScreen from './FullScreen.svelte'
  import Inline from './Inline.svelte'
  import Sideways from './Sideways.svelte'
  import TableRows from './TableRows.svelte'

  const { table }: { table: Tokens.Table } = $props()

  /** A column of sentences is at least this many characters wide, or as wide as half of its longest one. */
  const READABLE = 26
  const full = enlarged('table')
  const widths = $derived(
    table.header.map((heading, column) => {
      const longest = table.rows.reduce((most, row) => Math.max(most, row[column]?.text.length ?? 0), 0)
      return Math.min(READABLE, Math.max(Math.min(12, longest), longest / 2, heading.text.length / 2))
    }),
  )
  let wide = $state(false)
  /** On the whole screen, each row is a list of its cells. An upright phone has no room for more. */
  let stacked = $state(false)

  function enlarge() {
    stacked = innerWidth < 600
    full.show()
  }
</script>

{#snippet grid()}
  <table>
    <thead>
      <tr>
        {#each table.header as cell, at (at)}
          <svelte:element this={cell.text ? 'th' : 'td'} style:text-align={cell.align} style:min-width="{widths[at]}ch">
            <Inline tokens={cell.tokens} />
          </svelte:element>
        {/each}
      </tr>
    </thead>
    <tbody>
      {#each table.rows as row, line (line)}
        <tr>
          {#each row as cell, at (at)}
            <td style:text-align={cell.align}><Inline tokens={cell.tokens} /></td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
{/snippet}

<div class="table">
  <Sideways label="Table" bind:wide>{@render grid()}</Sideways>
  {#if wide}
    <button type="button" aria-label="Open the table full screen" onclick={enlarge}>
      {table.header.length} columns
      <span>Full screen <Maximize size={14} aria-hidden="true" /></span>
    </button>
  {/if}
  {#if full.open}
    <FullScreen title="Table" onclose={full.close}>
      {#snippet actions()}
        <IconButton
          icon={stacked ? Grid : Rows}
          label={stacked ? 'Show as a grid' : 'Show row by row'}
          onclick={() => (stacked = !stacked)}
        />
      {/snippet}
      <div class="whole">
        <Sideways label="Table">
          {#if stacked}<TableRows {table} />{:else}{@render grid()}{/if}
        </Sideways>
      </div>
    </FullScreen>
  {/if}
</div>

<style>
  .table {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  table {
    min-width: 100%;
    border-collapse: collapse;
    font-size: var(--text-s);
    overflow-wrap: normal;
  }
  tr > :global(*) {
    box-sizing: content-box;
    padding: var(--s2) 10px;
    text-align: start;
    vertical-align: top;
  }
  thead {
    position: sticky;
    top: 0;
    background: var(--fill);
  }
  tbody tr,
  button {
    border-top: 1px solid var(--line);
  }
  button,
  span {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: var(--s2);
  }
  button {
    width: 100%;
    min-height: var(--tap);
    padding: 0 10px;
    color: var(--text-3);
    font-size: var(--text-xs);
    outline-offset: -2px;
  }
  .whole {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    padding: 0 var(--s1);
  }
</style>
