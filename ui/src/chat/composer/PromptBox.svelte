<!-- Where a prompt is written, in a chat and in the launcher: its text, its files, dictation and Send. -->
<script lang="ts">
  import Slot from '$lib/features/Slot.svelte'
  import type { Machine } from '$lib/machine/machine.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { toast } from '$lib/ui/toast.svelte'
  import ArrowUp from '@lucide/svelte/icons/arrow-up'
  import Paperclip from '@lucide/svelte/icons/paperclip'
  import Zap from '@lucide/svelte/icons/zap'
  import type { ComponentProps, Snippet } from 'svelte'
  import { attach } from './attach'
  import Attached from './Attached.svelte'
  import DropZone from './DropZone.svelte'
  import PromptField from './PromptField.svelte'

  interface Props extends Omit<ComponentProps<typeof PromptField>, 'onenter' | 'children'> {
    machine: Machine
    /** Where files are uploaded. Without it they stay on the device until the prompt is sent. */
    session?: string
    yolo?: boolean
    warning?: string
    /** The button's name. Only Start works with nothing written. */
    action?: string
    busy?: boolean
    onsend: () => void
    /** Above the text. */
    head?: Snippet
    choices?: Snippet
  }
  const {
    machine,
    session,
    yolo,
    warning,
    action = 'Send',
    busy,
    onsend,
    head,
    choices,

    ...text
  }: Props = $props()

  const MAX_BYTES = 1 << 20
  const { draft } = $derived(text)
  let field: PromptField
  let picker: HTMLInputElement
  const insert = (words: string) => field.insert(words)

  function send() {
    if (new Blob([draft.text]).size <= MAX_BYTES) onsend()
    else toast('The prompt is over the limit of 1 MiB. Attach the text as a file instead.')
  }

  function onpick() {
    attach(draft, picker.files ?? [])
    picker.value = ''
  }
</script>

<DropZone ondrop={(files) => attach(draft, files)} />

<div class={['composer', { yolo }]} role="group" aria-label="Composer">
  {#if yolo}
    <p class="warning"><Zap size={14} />Yolo: everything runs without asking</p>
  {:else if warning}
    <p class="warning">{warning}</p>
  {/if}
  {#if draft.fragile}<p class="warning" role="status">This browser cannot store the draft. A reload loses it.</p>{/if}
  {@render head?.()}
  <PromptField {...text} onenter={() => draft.empty || send()} bind:this={field}>
    <Attached {machine} {session} {draft} />
  </PromptField>
  <div class="tools">
    <input type="file" multiple hidden bind:this={picker} onchange={onpick} />
    <IconButton icon={Paperclip} label="Attach a picture or file" onclick={() => picker.click()} />
    {@render choices?.()}
    <span class="gap"></span>
    <Slot name="promptButtons" props={{ machine, insert }} />
    <IconButton
      icon={ArrowUp}
      label={action}
      variant="primary"
      disabled={action !== 'Start' && draft.empty}
      {busy}
      onmousedown={(event) => event.preventDefault()}
      onclick={send}
    />
  </div>
</div>

<style>
  .composer {
    display: flex;
    flex: none;
    flex-direction: column;
    overflow: hidden;
    border: 1px solid color-mix(in srgb, var(--line-strong) 45%, var(--line));
    border-radius: 24px;
    background: var(--surface);
  }
  .composer:has(:global(textarea:focus)) {
    border-color: var(--line-strong);
  }
  .composer.yolo,
  .composer.yolo:has(:global(textarea:focus)) {
    border-color: var(--danger);
    box-shadow: 0 0 0 1px var(--danger);
  }
  .warning {
    display: flex;
    align-items: center;
    gap: 6px;
    padding: 3px var(--s4);
    background: var(--attention-soft);
    color: var(--attention);
    font-size: var(--text-xs);
    font-weight: 600;
  }
  .yolo .warning {
    background: var(--danger);
    color: var(--on-accent);
  }
  .tools {
    display: flex;
    align-items: center;
    padding: 0 var(--s1) var(--s1);
  }
  .gap {
    flex: 1;
  }
</style>
