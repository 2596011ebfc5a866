<!-- @component Offers a value for a field that is empty. -->
<script lang="ts">
  let { value, into = $bindable() }: { value?: string; into: string } = $props()
</script>

{#if value && !into.trim()}
  <button type="button" onclick={() => (into = value)}>Use <code>{value}</code></button>
{/if}

<style>
  button {
    justify-self: start;
    align-self: start;
    min-height: var(--tap);
    padding: 0 var(--s3);
    border: 1px dashed var(--line-strong);
    border-radius: var(--radius);
    color: var(--text-2);
    font-size: var(--text-s);
  }
  code {
    color: var(--text);
    font-family: var(--mono);
  }
</style>
