<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import Download from '@lucide/svelte/icons/download'
  import X from '@lucide/svelte/icons/x'
  import { save } from '../files'
  import { isPicture } from '../markdown/links'

  const { bytes, url, name, onclose }: { bytes: Blob; url: string; name: string; onclose: () => void } = $props()

  const fileName = $derived(isPicture(name) ? name : `${name}.${bytes.type.split('/')[1]}`)
  let zoomed = $state(false)
</script>

<dialog aria-label={name} {onclose} {@attach (dialog) => dialog.showModal()}>
  <div class="bar">
    <IconButton icon={X} label="Close" onclick={onclose} />
    <span class="truncate">{name}</span>
    <IconButton icon={Download} label="Save picture" onclick={() => save(bytes, fileName)} />
  </div>
  <button type="button" class="stage" aria-label="Actual size" aria-pressed={zoomed} onclick={() => (zoomed = !zoomed)}>
    <img src={url} alt={name} />
  </button>
</dialog>

<style>
  dialog {
    display: grid;
    grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
    width: 100%;
    max-width: none;
    height: 100%;
    max-height: none;
    padding: var(--safe-top) 0 var(--safe-bottom);
    border: 0;
    background: var(--bg);
    color: var(--text);
  }
  .bar {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: var(--s1) var(--s2);
    font-size: var(--text-s);
  }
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
