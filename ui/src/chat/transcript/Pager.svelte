<!-- The edge of what is loaded. It loads more as it comes near the screen, and on a tap after a failure. -->
<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import Button from '$lib/ui/Button.svelte'

  const { label, root, load }: { label: string; root: HTMLElement; load: () => Promise<void> } = $props()

  const MOST_UNASKED = 5
  let busy = $state(false)
  let failure = $state('')
  /** Pages loaded unasked since the edge came near. A turn of many folded calls adds no height, and would load whole. */
  let unasked = 0

  async function run() {
    busy = true
    failure = await load().then(
      () => '',
      (error) => problemOf(error).detail,
    )
    busy = false
  }

  // It starts again after each page, since the edge may still be near.
  function watch(edge: HTMLElement) {
    if (busy || failure) return
    const observer = new IntersectionObserver(
      (seen) => {
        if (!seen.at(-1)?.isIntersecting) unasked = 0
        else if (unasked++ < MOST_UNASKED) void run()
      },
      {
        root,
        rootMargin: '600px',
      },
    )
    observer.observe(edge)
    return () => observer.disconnect()
  }
</script>

<div {@attach watch}>
  <Button variant="ghost" {busy} onclick={run}>{label}</Button>
  {#if failure}<p class="muted">{failure}</p>{/if}
</div>

<style>
  div {
    display: grid;
    justify-items: center;
    font-size: var(--text-s);
  }
</style>
