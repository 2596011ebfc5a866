import { RangeSetBuilder, type Extension, type Text } from '@codemirror/state'
import { Decoration, EditorView, ViewPlugin, type ViewUpdate } from '@codemirror/view'
import { highlighterFor, type Highlighter } from '../../chat/markdown/highlight'

/** How much text on each side of the screen is coloured with it. More would hold up the page. */
const MARGIN = 15_000
const LONGEST_LINE = 5000
const AFTER_TYPING = 200

const theme = EditorView.theme({
  '.comment, .quote, .meta': { color: 'var(--text-3)' },
  '.keyword, .name, .selector-tag, .section': { color: 'var(--code-keyword)' },
  '.string, .regexp, .addition': { color: 'var(--code-string)' },
  '.number, .literal, .type, .built_in, .deletion': { color: 'var(--code-value)' },
  '.title, .attr, .attribute, .variable': { color: 'var(--code-name)' },
})

/** Colours the text around the screen with the grammars that the chat uses. */
export function colours(path: string): Extension {
  class Colours {
    decorations = Decoration.none
    #covered = { from: 0, to: 0 }
    #highlighter?: Highlighter
    #timer?: ReturnType<typeof setTimeout>
    #gone = false

    constructor(private view: EditorView) {
      // Offline, the text may stay plain.
      highlighterFor(path.toLowerCase().split(/[./]/).at(-1)!).then((found) => {
        this.#highlighter = found
        this.#paint()
      }, Object)
    }

    update({ docChanged, changes, view: { viewport } }: ViewUpdate) {
      this.decorations = this.decorations.map(changes)
      if (docChanged) this.#covered = { from: 0, to: 0 }
      else if (this.#timer || (viewport.from >= this.#covered.from && viewport.to <= this.#covered.to)) return
      clearTimeout(this.#timer)
      this.#timer = setTimeout(() => this.#paint(), docChanged ? AFTER_TYPING : 0)
    }

    destroy() {
      this.#gone = true
    }

    #paint() {
      this.#timer = undefined
      if (this.#gone || !this.#highlighter) return
      const { state, viewport } = this.view
      const from = topLevelAfter(state.doc, viewport.from - MARGIN, viewport.from)
      const to = Math.min(state.doc.length, viewport.to + MARGIN)
      const text = state.sliceDoc(from, to)
      const marks = new RangeSetBuilder<Decoration>()
      let at = from
      for (const span of text.split('\n').some(({ length }) => length > LONGEST_LINE) ? [] : this.#highlighter(text)) {
        if (span.scope) marks.add(at, at + span.text.length, Decoration.mark({ class: span.scope }))
        at += span.text.length
      }
      this.#covered = { from, to }
      this.decorations = marks.finish()
      this.view.dispatch({})
    }
  }
  return [theme, ViewPlugin.fromClass(Colours, { decorations: (plugin) => plugin.decorations })]
}

/** Finds a place that is unlikely to be inside a string or a comment: an unindented line after a blank one. */
function topLevelAfter(doc: Text, from: number, limit: number): number {
  if (from <= 0) return 0
  const found = doc.sliceString(from, limit).search(/\n\n\S/)
  return found < 0 ? doc.lineAt(from).from : from + found + 2
}
