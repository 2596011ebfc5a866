import { StateEffect, StateField, type Extension } from '@codemirror/state'
import { Decoration, EditorView } from '@codemirror/view'
import type { Lines } from '../quote'

export const mark = StateEffect.define<Lines | undefined>()

/** The lines that are cited, tapped or selected. They follow their text when the file changes. */
export const markedLines = StateField.define<Lines | undefined>({
  create: () => undefined,
  update(lines, change) {
    const doc = change.newDoc
    const between = (from: number, to: number) => ({ first: doc.lineAt(from).number, last: doc.lineAt(to).number })
    for (const effect of change.effects) if (effect.is(mark)) return inside(effect.value, doc.lines)
    const selected = change.selection?.main
    if (selected && !selected.empty) return between(selected.from, selected.to - 1)
    if (!lines || !change.docChanged) return lines
    const old = change.startState.doc
    const from = change.changes.mapPos(old.line(lines.first).from, 1)
    return between(from, Math.max(from, change.changes.mapPos(old.line(lines.last).to)))
  },
})

function inside(lines: Lines | undefined, count: number): Lines | undefined {
  if (!lines || lines.first < 1 || lines.first > count) return undefined
  const last = Math.max(lines.first, Math.min(lines.last, count))
  return last === lines.last ? lines : { first: lines.first, last }
}

/** A tap marks a line, a second one all the lines up to it, and one on a marked line clears the mark. */
export function tapLine(view: EditorView, line: number) {
  const { first, last } = view.state.field(markedLines) ?? { first: 0, last: 0 }
  const other = first && first === last ? first : line
  const lines = { first: Math.min(line, other), last: Math.max(line, other) }
  view.dispatch({ effects: mark.of(line >= first && line <= last ? undefined : lines) })
  return true
}

const markedLine = Decoration.line({ class: 'marked' })

/** Makes the text one to read and to mark, but not to type in. */
export function marking(onmark: (lines: Lines | undefined) => void): Extension {
  return [
    EditorView.editable.of(false),
    markedLines,
    EditorView.decorations.of(({ state, viewport }) => {
      const lines = state.field(markedLines)
      if (!lines) return Decoration.none
      const first = Math.max(lines.first, state.doc.lineAt(viewport.from).number)
      const last = Math.min(lines.last, state.doc.lineAt(viewport.to).number)
      const length = Math.max(0, last - first + 1)
      return Decoration.set(Array.from({ length }, (_, at) => markedLine.range(state.doc.line(first + at).from)))
    }),
    EditorView.updateListener.of(({ state, startState, transactions }) => {
      const asked = transactions.some(({ effects }) => effects.some((effect) => effect.is(mark)))
      if (asked || state.field(markedLines) !== startState.field(markedLines)) onmark(state.field(markedLines))
    }),
  ]
}
