<!-- @component Names and values. One with no value is left out. -->
<script lang="ts">
  const { facts }: { facts: (readonly [string, string | undefined])[] } = $props()
</script>

<dl>
  {#each facts.filter(([, value]) => value) as [name, value], i (i)}
    <dt>{name}</dt>
    <dd>{value}</dd>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 6px var(--s4);
    margin: 0;
    padding-top: var(--s3);
    border-top: 1px solid var(--line);
    font-size: var(--text-s);
  }
  dt {
    color: var(--text-3);
  }
  dd {
    margin: 0;
    overflow-wrap: anywhere;
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
</style>
