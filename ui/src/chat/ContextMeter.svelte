<script lang="ts">
  const { used, max }: { used: number; max: number } = $props()

  const percent = $derived(Math.min(100, Math.round((100 * used) / max)))
</script>

<span
  class={{ high: percent >= 80 }}
  role="meter"
  aria-label="Context used"
  aria-valuenow={percent}
  title="Context used"
>
  <svg viewBox="0 0 14 14" aria-hidden="true">
    <circle cx="7" cy="7" r="5.5" opacity="0.25" />
    <circle cx="7" cy="7" r="5.5" pathLength="100" stroke-dasharray="{percent} 100" />
  </svg>
  {percent}%
</span>

<style>
  span {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: var(--s1);
    font-variant-numeric: tabular-nums;
  }
  .high {
    color: var(--attention);
  }
  svg {
    width: 13px;
    rotate: -90deg;
    fill: none;
    stroke: currentColor;
    stroke-width: 2.5;
  }
</style>
