<script lang="ts">
  import { encode } from 'uqr'

  const { text }: { text: string } = $props()
  const { size, data } = $derived(encode(text, { border: 4 }))
  const path = $derived(data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join(''))
</script>

<svg viewBox="0 0 {size} {size}" role="img" aria-label="QR code for {text}" shape-rendering="crispEdges">
  <path d={path} />
</svg>

<style>
  svg {
    width: 11rem;
    border-radius: var(--radius);
    background: #fff;
    fill: #000;
  }
</style>
