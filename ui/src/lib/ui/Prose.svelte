<!-- @component Plain text in which `backticks` mark commands. -->
<script lang="ts">
  const { text }: { text: string } = $props()
</script>

{#each text.split(/`([^`]+)`/) as part, i (i)}{#if i % 2}<code>{part}</code>{:else}{part}{/if}{/each}

<style>
  code {
    padding: 1px 5px;
    border-radius: 5px;
    background: color-mix(in srgb, var(--text) 8%, transparent);
    color: var(--text);
    font-size: 0.92em;
    -webkit-box-decoration-break: clone;
    box-decoration-break: clone;
  }
</style>
