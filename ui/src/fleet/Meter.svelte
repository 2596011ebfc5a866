<!-- @component How much of something is in use. -->
<script lang="ts">
  const { label, share, detail }: { label: string; share?: number; detail?: string } = $props()
  const percent = $derived(Math.round((share ?? 0) * 100))
</script>

<div class="meter">
  <span class="label">{label}</span>
  <strong>{share === undefined ? '–' : `${percent}%`}</strong>
  <span class="track" aria-hidden="true"><span class={{ full: percent >= 90 }} style:width="{percent}%"></span></span>
  <small>{detail}&nbsp;</small>
</div>

<style>
  .meter {
    display: grid;
    align-content: start;
    gap: 2px;
    font-variant-numeric: tabular-nums;
  }
  .label,
  small {
    color: var(--text-3);
    font-size: var(--text-xs);
  }
  strong {
    font-size: var(--text-l);
    font-weight: 600;
  }
  .track {
    height: 5px;
    margin-bottom: 2px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--fill-strong);
  }
  .track span {
    display: block;
    height: 100%;
    background: var(--text-2);
    transition: width 0.4s var(--ease);
  }
  .track .full {
    background: var(--attention);
  }
</style>
