<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import Download from '@lucide/svelte/icons/download'
  import { save } from '../files'
  import FullScreen from '../markdown/FullScreen.svelte'
  import { isPicture } from '../markdown/links'

  const { bytes, url, name, onclose }: { bytes: Blob; url: string; name: string; onclose: () => void } = $props()

  const fileName = $derived(isPicture(name) ? name : `${name}.${bytes.type.split('/')[1]}`)
  let zoomed = $state(false)
</script>

<FullScreen title={name} {onclose}>
  {#snippet actions()}
    <IconButton icon={Download} label="Save picture" onclick={() => save(bytes, fileName)} />
  {/snippet}
  <button type="button" class="stage" aria-label="Actual size" aria-pressed={zoomed} onclick={() => (zoomed = !zoomed)}>
    <img src={url} alt={name} />
  </button>
</FullScreen>

<style>
  .stage {
    display: flex;
    padding: 0;
    overflow: auto;
    border: 0;
    background: none;
    cursor: zoom-in;
  }
  img {
    flex: none;
    max-width: 100%;
    max-height: 100%;
    margin: auto;
  }
  [aria-pressed='true'] {
    cursor: zoom-out;
  }
  [aria-pressed='true'] img {
    max-width: none;
    max-height: none;
  }
</style>
