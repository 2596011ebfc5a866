<!-- @component A picture as it was, or as it is. -->
<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import { onMount } from 'svelte'
  import type { Remote } from './remote'
  import type { DiffFile } from './rows'

  const { remote, file, side, size }: { remote: Remote; file: DiffFile; side: 'old' | 'new'; size: string } = $props()

  const title = $derived(side === 'old' ? 'Before' : 'After')
  let url = $state<string>()
  let failure = $state('')
  let width = $state(0)
  let height = $state(0)

  onMount(() => {
    const loading = remote.content(file, side).then(
      (blob) => (url = URL.createObjectURL(blob)),
      (error) => void (failure = problemOf(error).detail),
    )
    return () => void loading.then((made) => made && URL.revokeObjectURL(made))
  })
</script>

<figure>
  <div class={side}>
    {#if failure}
      {failure}
    {:else if url}
      <img
        src={url}
        alt="{file.path}, {title.toLowerCase()}"
        bind:naturalWidth={width}
        bind:naturalHeight={height}
        onerror={() => (failure = 'This picture cannot be shown.')}
      />
    {/if}
  </div>
  <figcaption>{[title, width && `${width} × ${height}`, size].filter(Boolean).join(' · ')}</figcaption>
</figure>

<style>
  figure {
    margin: 0;
    color: var(--text-2);
    font-size: var(--text-xs);
    text-align: center;
  }
  div {
    display: flex;
    align-items: center;
    justify-content: center;
    height: min(40vh, 45vw);
    margin-bottom: var(--s1);
    padding: var(--s1);
    border-radius: var(--radius-s);
    background: var(--ok-soft);
  }
  .old {
    background: var(--danger-soft);
  }
  img {
    max-width: 100%;
    max-height: 100%;
  }
</style>
