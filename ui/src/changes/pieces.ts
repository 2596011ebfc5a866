import type { Highlighter, Span } from '../chat/markdown/highlight'
import type { Line } from './rows'
import { changedParts } from './words'

export interface Piece extends Span {
  changed?: boolean
}

const MOST_COLOURED = 60_000
const coloured = new WeakMap<Line, Span[]>()

/** Colours each side of a run as one text, so that a comment or a string may span lines. */
function colour(run: Line[], highlight: Highlighter) {
  for (const otherSide of ['added', 'removed']) {
    const lines = run.filter(({ type }) => type !== otherSide)
    const code = lines.map(({ text }) => text).join('\n')
    const byLine: Span[][] = [[]]
    const spans: Span[] = code.length > MOST_COLOURED ? [{ text: code }] : highlight(code)
    for (const { text, scope } of spans) {
      for (const [at, part] of text.split('\n').entries()) {
        if (at) byLine.push([])
        if (part) byLine.at(-1)!.push({ text: part, scope })
      }
    }
    for (const [at, line] of lines.entries()) coloured.set(line, byLine[at] ?? [])
  }
}

/** Cuts a line where its colour changes, and where a changed word begins or ends. */
export function piecesOf(line: Line, highlight?: Highlighter): Piece[] {
  if (highlight && !coloured.has(line)) colour(line.run, highlight)
  const spans: Span[] = coloured.get(line) ?? [{ text: line.text }]
  const edges = line.partner ? changedParts(line.text, line.partner.text).flat() : []
  const pieces: Piece[] = []
  let [offset, passed] = [0, 0]
  for (const { text, scope } of spans) {
    for (const end = offset + text.length; offset < end;) {
      while (edges[passed]! <= offset) passed++
      const stop = Math.min(end, edges[passed] ?? end)
      pieces.push({ text: line.text.slice(offset, stop), scope, changed: passed % 2 === 1 })
      offset = stop
    }
  }
  return pieces
}
