<!-- The text of a prompt, with completions. It grows with its text in every browser. -->
<script lang="ts">
  import type { Draft } from '$lib/machine/draft'
  import { tick, untrack, type Snippet } from 'svelte'
  import { MediaQuery } from 'svelte/reactivity'
  import type { Catalog } from '../wire'
  import { attach } from './attach'
  import { complete, triggerAt } from './completion'
  import { composing, sends } from './keys'
  import Suggestions from './Suggestions.svelte'

  interface Props {
    draft: Draft
    label: string
    placeholder: string
    commands?: Catalog['commands']
    findPaths: (query: string) => Promise<string[]>
    /** When it takes the focus as it appears. On a touch screen that raises the keyboard. */
    focus?: 'always' | 'without touch'
    /** The text is code, which a keyboard must not correct. */
    verbatim?: boolean
    onenter: () => void
    /** Drawn between the completions and the text. */
    children: Snippet
  }
  const { draft, label, placeholder, commands, findPaths, focus, verbatim, onenter, children }: Props = $props()

  const listId = $props.id()
  const touch = new MediaQuery('(pointer: coarse)')
  let field: HTMLTextAreaElement
  let suggestions: Suggestions
  let caret = $state<number>()
  let active = $state<string>()
  const trigger = $derived(caret === undefined || verbatim ? undefined : triggerAt(draft.text, caret))

  $effect(() => {
    const wanted = untrack(() => focus === 'always' || (focus && !touch.current))
    if (wanted && !document.querySelector('dialog[open]')) field.focus()
  })

  async function write({ text, caret: at }: { text: string; caret: number }) {
    draft.change({ text })
    await tick()
    field.setSelectionRange(at, at)
    caret = at
  }

  export function insert(words: string) {
    const before = draft.text.slice(0, field.selectionStart)
    const head = before + (/\S$/.test(before) ? ' ' : '') + words
    void write({ text: head + draft.text.slice(field.selectionEnd), caret: head.length })
  }

  function onkeydown(event: KeyboardEvent) {
    if (composing(event)) return
    if (event.key === 'Escape' && active) caret = undefined
    else if (suggestions.take(event)) event.stopPropagation()
    else if (sends(event, touch.current)) onenter()
    else return
    event.preventDefault()
  }

  function onpaste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData!
    // Text copied from an office program comes with a picture of itself.
    if (!files.length || (types.includes('text/plain') && types.includes('text/html'))) return
    event.preventDefault()
    attach(draft, files)
  }

  const track = () => (caret = field.selectionStart)
</script>

<Suggestions
  id={listId}
  {commands}
  {findPaths}
  {trigger}
  bind:active
  bind:this={suggestions}
  onpick={(choice) => trigger && write(complete(draft.text, trigger, choice))}
/>
{@render children()}
<div class="field">
  <textarea
    rows="1"
    dir="auto"
    aria-label={label}
    aria-autocomplete="list"
    aria-controls={active && listId}
    aria-activedescendant={active}
    {placeholder}
    {...verbatim && { autocapitalize: 'off', autocorrect: 'off', spellcheck: false }}
    bind:this={field}
    bind:value={() => draft.text, (text) => draft.change({ text })}
    {onkeydown}
    {onpaste}
    oninput={track}
    onclick={track}
    onkeyup={({ key }) => /^(ArrowLeft|ArrowRight|Home|End)$/.test(key) && track()}
    onblur={() => (caret = undefined)}></textarea>
  <!-- WebKit does not lay a copy out again when its attribute changes, so each text gets a new one. -->
  {#key draft.text}<div class="copy" data-text={draft.text.slice(0, 2000)}></div>{/key}
</div>

<style>
  /* An unseen copy of the text gives the field its height. */
  .field {
    position: relative;
    min-height: var(--field-least, var(--tap));
    max-height: var(--field-height, min(14rem, var(--viewport-height) * 0.28));
    overflow: hidden;
  }
  .copy::after,
  textarea {
    padding: 13px var(--s4) 8px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .copy::after {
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
</style>
