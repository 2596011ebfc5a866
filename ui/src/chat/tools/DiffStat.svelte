<script lang="ts">
  const { added, removed }: { added: number; removed: number } = $props()
</script>

<span class="stat">
  {#if added || !removed}<span class="added">+{added}</span>{/if}
  {#if removed}<span class="removed">−{removed}</span>{/if}
</span>

<style>
  .stat {
    flex: none;
    font: var(--text-xs) var(--mono);
    white-space: nowrap;
  }
  .added {
    color: var(--ok);
  }
  .removed {
    color: var(--danger);
  }
</style>
