<!-- The draft's files, and those still on their way. -->
<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import RotateCw from '@lucide/svelte/icons/rotate-cw'
  import X from '@lucide/svelte/icons/x'
  import AttachedFile from '../pictures/AttachedFile.svelte'
  import type { Draft } from './draft'
  import type { Uploads } from './uploads.svelte'

  const { draft, uploads }: { draft: Draft; uploads: Uploads } = $props()
</script>

{#if draft.attachments.length}
  <ul aria-label="Attachments">
    {#each draft.attachments as file (file.blob)}
      <li>
        <AttachedFile {file} />
        <IconButton
          icon={X}
          label="Remove {file.name}"
          onclick={() => (draft.attachments = draft.attachments.filter((other) => other.blob !== file.blob))}
        />
      </li>
    {/each}
  </ul>
{/if}
{#each uploads.pending as upload (upload)}
  <div>
    {#if upload.failure}
      <p role="alert">{upload.file.name} is not attached. {upload.failure}</p>
      <IconButton icon={RotateCw} label="Upload {upload.file.name} again" onclick={() => uploads.send(upload)} />
    {:else}
      <Spinner label="Uploading" />
      <span class="truncate">{upload.file.name}</span>
    {/if}
    <IconButton icon={X} label="Remove {upload.file.name}" onclick={() => uploads.remove(upload)} />
  </div>
{/each}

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
  div {
    display: flex;
    align-items: center;
    gap: var(--s2);
    padding: 0 var(--s1) 0 var(--s4);
    color: var(--text-2);
    font-size: var(--text-s);
  }
  p,
  span {
    flex: 1;
  }
  p {
    padding: var(--s1) 0;
    color: var(--danger);
    overflow-wrap: anywhere;
  }
</style>
