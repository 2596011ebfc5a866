<!-- The prompts that wait on the machine, in order. Tapping one edits it. -->
<script lang="ts">
  import { editOf } from '$lib/machine/draft'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import CornerLeftUp from '@lucide/svelte/icons/corner-left-up'
  import ListOrdered from '@lucide/svelte/icons/list-ordered'
  import X from '@lucide/svelte/icons/x'
  import type { Remote } from '../remote'
  import { wholeText } from '../source'
  import type { Prompt } from '../wire'
  import EditPrompt from './EditPrompt.svelte'
  import Panel from './Panel.svelte'
  import { gist } from './gist'

  interface Props {
    remote: Remote
    prompts: Prompt[]
    running: boolean
    /** Room is short, so the list starts folded. */
    tight: boolean
  }
  const { remote, prompts, running, tight }: Props = $props()

  const roomy = $derived(!tight)
  let open = $derived(roomy)
  const editing = $derived(editOf(remote.machine, remote.id))

  async function edit(prompt: Prompt) {
    const text = await wholeText(remote, prompt)
    editing.value = { id: prompt.id, was: text, text }
  }

  async function remove(prompt: Prompt) {
    const text = await wholeText(remote, prompt)
    await remote.removePrompt(prompt.id)
    toast('Removed from the queue.', { label: 'Move to draft', run: () => remote.draft.restore([{ ...prompt, text }]) })
  }
</script>

{#if prompts[0]}
  {const next = $derived(prompts[0])}
  <Panel label="Queue" bind:open>
    {#snippet head()}
      <ListOrdered size={16} aria-hidden="true" />
      <b>{prompts.length} queued</b>
      <span class="truncate">{open ? '' : gist(next)}</span>
    {/snippet}
    <ol>
      {#each prompts as prompt, at (prompt.id)}
        <li>
          <button type="button" onclick={() => attempt(() => edit(prompt))}>
            <span class="sr-only">Edit</span>
            <span class="number">{at + 1}</span>
            <span class="truncate">{prompt.author ? `From ${prompt.author}: ` : ''}{gist(prompt)}</span>
          </button>
          {#if running && remote.agent?.steer}
            <IconButton
              icon={CornerLeftUp}
              label="Send {at + 1} now"
              onclick={() => attempt(() => remote.steer(prompt.id))}
            />
          {/if}
          <IconButton icon={X} label="Remove {at + 1}" onclick={() => attempt(() => remove(prompt))} />
        </li>
      {/each}
    </ol>
  </Panel>
{/if}

{#each editing.value ? [editing.value] : [] as edit (edit.id)}<EditPrompt {remote} {edit} />{/each}

<style>
  ol {
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li,
  button {
    display: flex;
    align-items: center;
  }
  li :global(svg) {
    width: 18px;
    height: 18px;
  }
  button {
    position: relative;
    flex: 1;
    gap: var(--s2);
    min-width: 0;
    min-height: var(--tap);
    padding: 0 0 0 var(--s3);
    border: 0;
    background: none;
    font-size: var(--text-s);
    text-align: start;
    cursor: pointer;
    outline-offset: -2px;
  }
  .number {
    flex: none;
    min-width: 16px;
    color: var(--text-3);
    font-variant-numeric: tabular-nums;
    text-align: center;
  }
</style>
