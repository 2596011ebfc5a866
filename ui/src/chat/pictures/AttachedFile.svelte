<script lang="ts">
  import { attempt } from '$lib/ui/toast.svelte'
  import FileIcon from '@lucide/svelte/icons/file'
  import { save } from '../files'
  import { bytes } from '../format'
  import { useSource } from '../source'
  import type { Attachment } from '../wire'
  import Picture from './Picture.svelte'

  const { file }: { file: Attachment } = $props()
  const source = useSource()
</script>

{#if /^image\/(png|jpeg|gif|webp)/.test(file.media_type)}
  <Picture blob={file.blob} label={file.name} small />
{:else}
  <button type="button" title="Save" onclick={() => attempt(async () => save(await source.blob(file.blob), file.name))}>
    <FileIcon size={18} aria-hidden="true" />
    <span class="truncate">{file.name}</span>
    <small>{bytes(file.size)}</small>
  </button>
{/if}

<style>
  button {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr) auto;
    align-items: center;
    gap: var(--s2);
    max-width: 15rem;
    min-height: var(--tap);
    padding: 0 var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    font-size: var(--text-s);
  }
  small {
    color: var(--text-3);
    font-size: var(--text-xs);
  }
</style>
