<!-- @component An update on its way. The machine is out of reach for part of it, which is expected. -->
<script lang="ts">
  import type { Schemas } from '$lib/api/types'

  const { status, away }: { status: Schemas['UpdateStatus']; away: boolean } = $props()

  const downloading = $derived(status.stage === 'downloading' && !away)
  const fraction = $derived(downloading && status.total ? (status.received ?? 0) / status.total : undefined)
  const label = $derived(`${downloading ? 'Downloading' : 'Starting'} ${status.latest}`)
</script>

<div class="progress">
  <p class="line">
    <span role="status">{label}</span>
    {#if fraction !== undefined}<span class="percent">{Math.floor(fraction * 100)}%</span>{/if}
  </p>
  <div
    class="track"
    role="progressbar"
    aria-label={label}
    aria-valuenow={fraction === undefined ? undefined : Math.floor(fraction * 100)}
  >
    <div class={['bar', { endless: fraction === undefined }]} style:width="{(fraction ?? 0.35) * 100}%"></div>
  </div>
  <small>Your agents keep working. If the new version is not healthy, this one comes back.</small>
</div>

<style>
  .progress {
    display: grid;
    gap: var(--s2);
  }
  .line {
    display: flex;
    justify-content: space-between;
    gap: var(--s3);
    overflow-wrap: anywhere;
  }
  .percent {
    color: var(--text-2);
    font-variant-numeric: tabular-nums;
  }
  .track {
    overflow: hidden;
    border-radius: 3px;
    background: var(--fill-strong);
  }
  .bar {
    height: 6px;
    border-radius: 3px;
    background: var(--info);
    transition: width 0.2s linear;
  }
  .endless {
    animation: sweep 1.3s ease-in-out infinite;
  }
  small {
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  @keyframes sweep {
    from {
      translate: -100%;
    }
    to {
      translate: 290%;
    }
  }
</style>
