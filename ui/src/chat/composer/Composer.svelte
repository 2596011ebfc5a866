<script lang="ts">
  import Slot from '$lib/features/Slot.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import { holdUpdates } from '$lib/updates'
  import ArrowUp from '@lucide/svelte/icons/arrow-up'
  import Paperclip from '@lucide/svelte/icons/paperclip'
  import Square from '@lucide/svelte/icons/square'
  import Zap from '@lucide/svelte/icons/zap'
  import { tick, untrack } from 'svelte'
  import { MediaQuery } from 'svelte/reactivity'
  import type { Remote } from '../remote'
  import type { Session } from '../wire'
  import Attached from './Attached.svelte'
  import Choices from './Choices.svelte'
  import { complete, triggerAt } from './completion'
  import DropZone from './DropZone.svelte'
  import { composing, sends } from './keys'
  import Suggestions from './Suggestions.svelte'
  import { Uploads } from './uploads.svelte'

  const { remote, session, onsend }: { remote: Remote; session: Session; onsend: () => void } = $props()

  const MAX_BYTES = 1 << 20
  const listId = $props.id()
  const { machine, draft } = untrack(() => remote)
  const uploads = new Uploads(untrack(() => remote))
  const touch = new MediaQuery('(pointer: coarse)')

  let field: HTMLTextAreaElement
  let picker: HTMLInputElement
  let suggestions: Suggestions
  let caret = $state<number>()
  let active = $state<string>()
  let stopping = $state(false)

  const catalog = $derived(remote.catalog.value ?? remote.agent)
  const trigger = $derived(caret === undefined ? undefined : triggerAt(draft.text, caret))
  const busy = $derived(session.status !== 'idle')
  const ready = $derived(!uploads.pending.length && (!!draft.text.trim() || draft.attachments.length > 0))
  const yolo = $derived(session.spec.mode === 'yolo')
  const automatic = $derived(
    [session.spec.auto_approve_writes && 'edits', session.spec.auto_approve_commands && 'commands'].filter(Boolean),
  )

  // An agent reports its models and commands as it starts, and may add to them in a turn.
  const occasion = $derived(session.process === 'running' && session.status)
  $effect(() => {
    if (occasion) untrack(() => remote.catalog.refresh())
  })

  // Another account may have other models.
  const account = $derived(session.spec.account)
  let catalogAccount = untrack(() => account)
  $effect(() => {
    if (account !== catalogAccount) untrack(() => remote.catalog.refresh())
    catalogAccount = account
  })

  $effect(() => {
    if (uploads.pending.length) return holdUpdates()
  })

  $effect(() => {
    if (!touch.current && untrack(() => !document.querySelector('dialog[open]'))) field.focus()
  })

  function send() {
    if (!ready) return
    if (new Blob([draft.text]).size > MAX_BYTES)
      return toast('The prompt is over the limit of 1 MiB. Attach the text as a file instead.')
    machine.outbox.send(session.id, { text: draft.text.trim(), attachments: draft.attachments })
    draft.clear()
    onsend()
  }

  async function stop() {
    stopping = true
    await attempt(() => remote.stop())
    stopping = false
  }

  async function write({ text, caret: at }: { text: string; caret: number }) {
    draft.text = text
    await tick()
    field.setSelectionRange(at, at)
    caret = at
  }

  function insert(words: string) {
    const before = draft.text.slice(0, field.selectionStart)
    const head = before + (/\S$/.test(before) ? ' ' : '') + words
    void write({ text: head + draft.text.slice(field.selectionEnd), caret: head.length })
  }

  function onkeydown(event: KeyboardEvent) {
    if (composing(event)) return
    if (event.key === 'Escape' && active) caret = undefined
    else if (suggestions.take(event)) event.stopPropagation()
    else if (sends(event, touch.current)) send()
    else return
    event.preventDefault()
  }

  function onpaste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData!
    // Text copied from an office program comes with a picture of itself.
    if (!files.length || (types.includes('text/plain') && types.includes('text/html'))) return
    event.preventDefault()
    uploads.add(files)
  }

  const track = () => (caret = field.selectionStart)
</script>

<DropZone ondrop={(files) => uploads.add(files)} />

<div class={['composer', { yolo }]} role="group" aria-label="Composer">
  {#if yolo}
    <p class="warning"><Zap size={14} />Yolo: everything runs without asking</p>
  {:else if automatic.length && session.spec.mode !== 'plan'}
    <p class="warning">All {automatic.join(' and ')} run without asking</p>
  {/if}
  <Suggestions
    id={listId}
    {remote}
    {catalog}
    {trigger}
    bind:active
    bind:this={suggestions}
    onpick={(choice) => trigger && write(complete(draft.text, trigger, choice))}
  />
  <Attached {draft} {uploads} />
  <div class="field" data-text={draft.text.slice(0, 2000)}>
    <textarea
      rows="1"
      dir="auto"
      aria-label="Message"
      aria-autocomplete="list"
      aria-controls={active && listId}
      aria-activedescendant={active}
      placeholder={busy ? 'Queue a message' : `Message ${remote.agent?.title ?? 'the agent'}`}
      bind:this={field}
      bind:value={draft.text}
      {onkeydown}
      {onpaste}
      oninput={track}
      onclick={track}
      onkeyup={({ key }) => /^(ArrowLeft|ArrowRight|Home|End)$/.test(key) && track()}
      onblur={() => (caret = undefined)}></textarea>
  </div>
  <div class="tools">
    <input
      type="file"
      multiple
      hidden
      bind:this={picker}
      onchange={() => (uploads.add(picker.files ?? []), (picker.value = ''))}
    />
    <IconButton icon={Paperclip} label="Attach a picture or file" onclick={() => picker.click()} />
    <Choices {remote} spec={session.spec} {catalog} tight={busy} />
    <span class="gap"></span>
    <Slot name="composerButtons" props={{ machine, session, insert }} />
    {#if busy}<IconButton
        class="stop"
        icon={Square}
        label="Stop"
        variant="secondary"
        busy={stopping}
        onclick={stop}
      />{/if}
    <IconButton
      icon={ArrowUp}
      label="Send"
      variant="primary"
      disabled={!ready}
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
  .composer:has(textarea:focus) {
    border-color: var(--line-strong);
  }
  .composer.yolo,
  .composer.yolo:has(textarea:focus) {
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
  /* An unseen copy of the text gives the field its height. */
  .field {
    position: relative;
    max-height: var(--field-height, min(14rem, var(--viewport-height) * 0.28));
    overflow: hidden;
  }
  .field::after,
  textarea {
    padding: 13px var(--s4) 8px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .field::after {
    content: attr(data-text) ' ';
    display: block;
    visibility: hidden;
  }
  textarea {
    position: absolute;
    width: 100%;
    height: 100%;
    border: 0;
    outline: 0;
    background: none;
    resize: none;
  }
  .tools {
    display: flex;
    align-items: center;
    padding: 0 var(--s1) var(--s1);
  }
  .gap {
    flex: 1;
  }
  .tools :global(.stop) {
    margin-right: 6px;
  }
  .tools :global(.stop svg) {
    width: 14px;
    fill: currentColor;
  }
</style>
