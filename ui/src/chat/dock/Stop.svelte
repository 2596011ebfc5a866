<!-- A session's one Stop. It sits in the header, where it is in every view and far from an ask's buttons. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import Square from '@lucide/svelte/icons/square'
  import type { Remote } from '../remote'

  const { remote }: { remote: Remote } = $props()
  let busy = $state(false)

  async function stop() {
    busy = true
    await attempt(() => remote.stop())
    busy = false
  }
</script>

<span><Button icon={Square} aria-label="Stop" title="Stop the turn" {busy} onclick={stop} /></span>

<style>
  span {
    display: flex;
    margin-left: var(--s2);
  }
  span :global(.lucide) {
    width: 14px;
    fill: currentColor;
  }
</style>
