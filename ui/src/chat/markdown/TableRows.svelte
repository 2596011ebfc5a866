<!-- A table for a narrow screen: each row is a list of its cells, under their headings. -->
<script lang="ts">
  import type { Tokens } from 'marked'
  import Inline from './Inline.svelte'

  const { table }: { table: Tokens.Table } = $props()
</script>

{#each table.rows as row, line (line)}
  <dl>
    {#each row as cell, at (at)}
      <dt><Inline tokens={table.header[at]?.tokens ?? []} /></dt>
      <dd><Inline tokens={cell.tokens} /></dd>
    {/each}
  </dl>
{/each}

<style>
  dl {
    display: grid;
    grid-template-columns: fit-content(35%) minmax(0, 1fr);
    gap: var(--s1) var(--s3);
    margin: 0;
    padding: var(--s3);
    border-top: 1px solid var(--line);
    font-size: var(--text-s);
  }
  dt {
    color: var(--text-3);
  }
  dd {
    margin: 0;
  }
  dd:first-of-type {
    font-weight: 650;
  }
</style>
