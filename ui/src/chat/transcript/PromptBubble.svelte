<!-- A person's prompt. One that a feature sent is a thin seam, which opens to its text. -->
<script lang="ts">
  import CornerDownRight from '@lucide/svelte/icons/corner-down-right'
  import { tick, untrack } from 'svelte'
  import Fold from '../Fold.svelte'
  import { useSought } from '../markdown/sought'
  import Words from '../markdown/Words.svelte'
  import AttachedFile from '../pictures/AttachedFile.svelte'
  import { Whole } from '../whole.svelte'
  import type { Prompt } from '../wire'

  const { prompt }: { prompt: Omit<Prompt, 'id'> } = $props()
  const whole = new Whole(() => prompt)
  const text = $derived(whole.text.trim())
  const long = $derived(text.length > 700 || text.split('\n', 15).length === 15)
  const sought = useSought()
  let opened = $derived(!!sought?.words)

  $effect(() => {
    if (sought?.words && whole.clipped && !whole.huge) void untrack(whole.load).then(tick).then(sought.found)
  })

  async function toggle() {
    opened = !opened
    if (opened && whole.clipped) await whole.load()
  }
</script>

{#snippet bubble()}
  <div class="prompt">
    {#if prompt.attachments?.length}
      <div class="files">
        {#each prompt.attachments as file, at (at)}<AttachedFile {file} />{/each}
      </div>
    {/if}
    {#if text}
      <div class="bubble">
        <span class="sr-only">Prompt:</span>
        <p dir="auto" class={{ folded: long && !opened }}><Words {text} /></p>
        {#if long}
          <button type="button" aria-expanded={opened} onclick={toggle}>{opened ? 'Show less' : 'Show all'}</button>
        {/if}
      </div>
    {/if}
  </div>
{/snippet}

{#if prompt.author}
  <div class="seam">
    <Fold open={!!sought?.words}>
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
  .bubble {
    max-width: 100%;
    padding: 10px 14px;
    border-radius: 18px 18px 6px;
    background: var(--fill-strong);
  }
  .folded {
    max-height: 8lh;
    overflow: hidden;
    mask-image: linear-gradient(black 75%, transparent);
  }
  .bubble button {
    min-height: var(--tap);
    margin-bottom: -10px;
    font-size: var(--text-s);
    font-weight: 600;
  }
  p {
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
