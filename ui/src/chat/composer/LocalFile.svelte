<!-- A file of a draft that no session has yet. In a session, it uploads itself whenever the machine is in reach. -->
<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import type { Draft } from '$lib/machine/draft'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { readFile, type DeviceFile } from '$lib/storage/files'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import FileIcon from '@lucide/svelte/icons/file'
  import RotateCw from '@lucide/svelte/icons/rotate-cw'
  import { onMount, untrack } from 'svelte'

  const props: { machine: Machine; session?: string; draft: Draft; file: DeviceFile } = $props()
  const { machine, session, draft, file } = untrack(() => ({ ...props }))
  let picture = $state('')
  let failure = $state('')

  async function upload(session: string) {
    failure = ''
    try {
      const uploaded = await machine.courier.upload(session, file)
      const { files } = draft.content
      if (!files.some(({ id }) => id === file.id)) return
      draft.change({ files: files.map((other) => (other.id === file.id ? { ...other, uploaded } : other)) })
    } catch (error) {
      failure = problemOf(error).detail
    }
  }

  $effect(() => {
    if (session && machine.online) untrack(() => upload(session))
  })

  onMount(() => {
    const reading = readFile(file).then(
      (bytes) => /^image\/(png|jpeg|gif|webp)/.test(bytes.type) && (picture = URL.createObjectURL(bytes)),
      (error) => (failure = problemOf(error).detail),
    )
    return () => void reading.then(() => URL.revokeObjectURL(picture))
  })
</script>

<div>
  {#if picture}<img src={picture} alt={file.name} />{:else}<FileIcon size={18} aria-hidden="true" />{/if}
  {#if failure}
    <p role="alert">{file.name} is not uploaded yet. {failure}</p>
    {#if session}<IconButton icon={RotateCw} label="Upload {file.name} again" onclick={() => upload(session)} />{/if}
  {:else}
    {#if !picture}<span class="truncate">{file.name}</span>{/if}
    {#if session && machine.online}<Spinner label="Uploading" />{/if}
  {/if}
</div>

<style>
  div {
    display: flex;
    align-items: center;
    gap: var(--s2);
    max-width: min(18rem, 72vw);
    font-size: var(--text-s);
  }
  div > :global(svg:first-child) {
    flex: none;
    margin-left: var(--s3);
  }
  img {
    flex: none;
    width: var(--thumbnail);
    height: var(--thumbnail);
    border-radius: var(--radius);
    object-fit: cover;
  }
  p {
    padding: var(--s1) 0;
    color: var(--danger);
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }
</style>
