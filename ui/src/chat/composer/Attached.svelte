<!-- The draft's files, and those still on their way. -->
<script lang="ts">
  import type { Draft } from '$lib/machine/draft'
  import type { Machine } from '$lib/machine/machine.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import X from '@lucide/svelte/icons/x'
  import AttachedFile from '../pictures/AttachedFile.svelte'
  import { detach } from './attach'
  import LocalFile from './LocalFile.svelte'

  const { machine, session, draft }: { machine: Machine; session?: string; draft: Draft } = $props()
  const { attachments, files } = $derived(draft.content)
</script>

{#if attachments.length + files.length > 0}
  <ul aria-label="Attachments">
    {#each attachments as file (file.blob)}
      <li>
        <AttachedFile {file} />
        <IconButton
          icon={X}
          label="Remove {file.name}"
          onclick={() => draft.change({ attachments: attachments.filter(({ blob }) => blob !== file.blob) })}
        />
      </li>
    {/each}
    {#each files as file (file.id)}
      <li>
        {#if file.uploaded}
          <AttachedFile file={file.uploaded} />
        {:else}
          <LocalFile {machine} {session} {draft} {file} />
        {/if}
        <IconButton icon={X} label="Remove {(file.uploaded ?? file).name}" onclick={() => detach(draft, file)} />
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    --thumbnail: 52px;
    display: flex;
    flex: none;
    gap: var(--s2);
    padding: var(--s2) var(--s2) 0;
    overflow-x: auto;
    list-style: none;
  }
  li {
    display: flex;
    flex: none;
    align-items: center;
    border-radius: var(--radius);
    background: var(--fill);
  }
</style>
