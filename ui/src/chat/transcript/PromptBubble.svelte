<!-- A person's prompt. One that a feature sent is a thin seam, which opens to its text. -->
<script lang="ts">
  import CornerDownRight from '@lucide/svelte/icons/corner-down-right'
  import Fold from '../Fold.svelte'
  import AttachedFile from '../pictures/AttachedFile.svelte'
  import Rest from '../Rest.svelte'
  import { Whole } from '../whole.svelte'
  import type { Prompt } from '../wire'

  const { prompt }: { prompt: Omit<Prompt, 'id'> } = $props()
  const whole = new Whole(() => prompt)
</script>

{#snippet bubble()}
  <div class="prompt">
    {#if prompt.attachments?.length}
      <div class="files">
        {#each prompt.attachments as file, at (at)}<AttachedFile {file} />{/each}
      </div>
    {/if}
    {#if prompt.text.trim()}<p dir="auto"><span class="sr-only">Prompt: </span>{whole.text.trim()}</p>{/if}
    <Rest of={whole} />
  </div>
{/snippet}

{#if prompt.author}
  <div class="seam">
    <Fold>
      {#snippet head()}
        <CornerDownRight size={16} aria-hidden="true" />
        <b class="truncate">From {prompt.author}</b>
        <span class="truncate">{prompt.text.slice(0, 200)}</span>
      {/snippet}
      {@render bubble()}
    </Fold>
  </div>
{:else}
  {@render bubble()}
{/if}

<style>
  .prompt {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    justify-items: end;
    gap: var(--s2);
    padding: var(--s3) 0 var(--s3) 12%;
  }
  p {
    margin: 0;
    padding: 10px 14px;
    border-radius: 18px 18px 6px;
    background: var(--fill-strong);
    line-height: 1.45;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .files {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    justify-content: end;
    gap: var(--s2);
  }
  .seam {
    border-top: 1px dashed var(--line-strong);
  }
  b {
    flex: none;
    max-width: 50%;
    font-weight: 600;
  }
</style>
