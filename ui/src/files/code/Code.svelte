<!-- Text in CodeMirror. In a shadow root its styles need no inline sheet, which the app's policy forbids. -->
<script lang="ts">
  import { undo as undoTyping } from '@codemirror/commands'
  import { Compartment, EditorState, Prec } from '@codemirror/state'
  import { EditorView } from '@codemirror/view'
  import { untrack } from 'svelte'
  import type { Lines } from '../quote'
  import { colours } from './colours'
  import { marking, markedLines, mark } from './marking'
  import { basics, editable, numbers, replaceText, type Editing } from './setup'

  interface Props {
    text: string
    /** Decides the language. */
    path: string
    /** Without it, lines have no numbers. */
    firstLine?: number
    wrap: boolean
    /** The line to show first. This and `marked` count from the start of `text`. */
    opensAt?: number
    marked?: Lines
    editing?: Editing
    /** Takes no typing for now. */
    frozen?: boolean
  }
  let { text, path, firstLine, wrap, opensAt, marked = $bindable(), editing, frozen = false }: Props = $props()

  const options = new Compartment()
  let view = $state.raw<EditorView>()

  export const undo = () => view && undoTyping(view)

  export function middleLine() {
    if (!view) return undefined
    const { scrollTop, clientHeight } = view.scrollDOM
    return view.state.doc.lineAt(view.lineBlockAtHeight(scrollTop + clientHeight / 2).from).number
  }

  const chosen = () => [wrap ? EditorView.lineWrapping : [], Prec.high(EditorState.readOnly.of(frozen || !editing))]

  function mount(host: HTMLElement) {
    const root = host.attachShadow({ mode: 'open' })
    const first = EditorState.create({
      doc: text,
      extensions: [
        basics(editing ? 'Text to edit' : 'Text of the file'),
        options.of(chosen()),
        colours(path),
        numbers(firstLine, !editing),
        editing ? editable(editing) : marking((lines) => (marked = lines)),
      ],
    })
    const { doc } = first
    const anchor = opensAt ? doc.line(Math.max(1, Math.min(opensAt, doc.lines))).from : 0
    const state = first.update({ selection: { anchor } }).state
    const scrollTo = anchor ? EditorView.scrollIntoView(anchor, { y: 'center' }) : undefined
    const made = (view = new EditorView({ root, parent: root, state, scrollTo }))
    if (editing) made.focus()
    return () => made.destroy()
  }

  $effect(() => view?.dispatch({ effects: options.reconfigure(chosen()) }))
  $effect(() => {
    const [shown, next] = [view, text]
    if (shown && !editing) untrack(() => replaceText(shown, next))
  })
  $effect(() => {
    const [shown, lines] = [view, marked]
    if (shown && !editing && lines !== shown.state.field(markedLines))
      untrack(() => shown.dispatch({ effects: mark.of(lines) }))
  })
</script>

<div data-typing={editing ? '' : undefined} {@attach (host) => untrack(() => mount(host))}></div>

<style>
  div {
    flex: 1;
    min-height: 0;
    font: 0.8125rem/1.55 var(--mono);
  }
  /* iOS zooms in on smaller text when it gets the focus. */
  @media (pointer: coarse) {
    [data-typing] {
      font-size: 1rem;
    }
  }
</style>
