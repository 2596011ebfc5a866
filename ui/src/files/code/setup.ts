import { defaultKeymap, history, historyKeymap, insertNewlineKeepIndent } from '@codemirror/commands'
import { EditorState, type Extension } from '@codemirror/state'
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view'
import { tapLine } from './marking'

export interface Editing {
  onchange(text: string, line: number): void
  onsave(): unknown
}

const look = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: 'inherit', overflow: 'auto', overscrollBehavior: 'contain' },
  '.cm-content': { caretColor: 'var(--text) !important' },
  '.cm-gutters': { border: 'none', backgroundColor: 'var(--bg)', color: 'var(--text-3)' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '40px', padding: '0 8px', cursor: 'pointer' },
  '.cm-specialChar': { color: 'var(--danger)' },
  '.marked': { backgroundColor: 'var(--attention-soft)' },
})

export function basics(label: string): Extension {
  return [
    look,
    // A carriage return stays a character, so that it shows, and an edit keeps it.
    EditorState.lineSeparator.of('\n'),
    highlightSpecialChars({ addSpecialChars: /[\u202a-\u202e\u2066-\u2069]/ }),
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
  ]
}

export function numbers(first: number | undefined, tappable: boolean): Extension {
  if (!first) return []
  return lineNumbers({
    formatNumber: (line) => `${line + first - 1}`,
    domEventHandlers: tappable
      ? { click: (view, block) => tapLine(view, view.state.doc.lineAt(block.from).number) }
      : {},
  })
}

export function editable({ onchange, onsave }: Editing): Extension {
  const save = () => {
    onsave()
    return true
  }
  return [
    history(),
    keymap.of([
      { key: 'Mod-s', run: save },
      { key: 'Enter', run: insertNewlineKeepIndent },
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.clipboardInputFilter.of((text) => text.replaceAll('\r\n', '\n')),
    EditorView.updateListener.of(({ docChanged, state: { doc, selection } }) => {
      if (docChanged) onchange(doc.toString(), doc.lineAt(selection.main.head).number)
    }),
  ]
}

/** Changes only what differs, so that the reader keeps their place. */
export function replaceText(view: EditorView, next: string) {
  const old = view.state.doc.toString()
  if (old === next) return
  const shorter = Math.min(old.length, next.length)
  let [from, tail] = [0, 0]
  while (from < shorter && old[from] === next[from]) from++
  while (tail < shorter - from && old.at(-1 - tail) === next.at(-1 - tail)) tail++
  view.dispatch({ changes: { from, to: old.length - tail, insert: next.slice(from, next.length - tail) } })
}
