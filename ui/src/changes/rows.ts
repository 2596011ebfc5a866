import type { Schemas } from '$lib/api/types'

export type DiffFile = Schemas['DiffFile']
/** The first and the last of some lines of the new side. */
export type Range = readonly [from: number, to: number]

export interface Line {
  type: 'added' | 'removed' | 'context'
  /** Its side and number, as `new:12`. */
  key: string
  number: number
  /** The line of the new side at which it stands, or before which it stood. */
  near: number
  text: string
  /** It ends the file, with no line end. */
  bare?: boolean
  /** The line that it replaces, or that replaces it. */
  partner?: Line
  /** The lines that are coloured together with it. */
  run: Line[]
}

/** Lines that are hidden, the top of a hunk, or both. */
export interface Gap {
  type: 'gap'
  key: string
  hidden?: Range
  /** Counts from 1. */
  hunk?: number
  heading?: string
}

export type Row = Line | Gap

const RUN_LINES = 600

/** Lays out a file's hunks. With `content`, the new side's lines, those in `shown` fill the gaps. */
export function rowsOf(file: DiffFile, content: string[] = [], shown: Range[] = []): Row[] {
  const rows: Row[] = []
  let run: Line[] = []

  function add(type: Line['type'], number: number, near: number, text: string) {
    if (run.length >= RUN_LINES) run = []
    const key = `${type === 'removed' ? 'old' : 'new'}:${number}`
    const line = { type, key, number, near, text: file.crlf ? text.replace(/\r$/, '') : text, run }
    run.push(line)
    rows.push(line)
  }

  function fill(from: number, to: number) {
    const hide = (last: number) => {
      if (from > last) return
      rows.push({ type: 'gap', key: `gap:${from}`, hidden: [from, last] })
      from = last + 1
      run = []
    }
    for (const [first, last] of content.length ? shown.toSorted((a, b) => a[0] - b[0]) : []) {
      if (first > to || last < from) continue
      hide(first - 1)
      for (; from <= Math.min(last, to); from++) add('context', from, from, content[from - 1] ?? '')
    }
    hide(to)
  }

  let after = 1
  for (const [index, hunk] of (file.hunks ?? []).entries()) {
    fill(after, hunk.new_start - 1)
    const top = { type: 'gap', key: `hunk:${index}`, hunk: index + 1, heading: hunk.heading } as const
    const above = rows.at(-1)
    if (above?.type === 'gap') Object.assign(above, top)
    else if (file.change !== 'add' && file.change !== 'delete') rows.push(top)
    let before = hunk.old_start
    after = hunk.new_start
    for (const text of hunk.text.slice(0, -1).split('\n')) {
      if (text[0] === '\\') (rows.at(-1) as Line).bare = true
      else if (text[0] === '-') add('removed', before++, after, text.slice(1))
      else {
        add(text[0] === '+' ? 'added' : 'context', after, after, text.slice(1))
        if (text[0] !== '+') before++
        after++
      }
    }
  }
  fill(after, file.lines ?? 0)
  pairUp(rows)
  return rows
}

/** Gives each removed line the added one at the same place in its change. */
function pairUp(rows: Row[]) {
  let removed: Line[] = []
  let paired = 0
  for (const row of rows) {
    if (row.type === 'removed') removed.push(row)
    else if (row.type !== 'added') [removed, paired] = [[], 0]
    else if (paired < removed.length) {
      row.partner = removed[paired++]!
      row.partner.partner = row
    }
  }
}

/** The lines from one to another, in order. They stop short of lines that are hidden. */
export function linesBetween(rows: Row[], anchor: string, end: string): Line[] {
  const [from, to] = [anchor, end].map((key) => rows.findIndex((row) => row.key === key)) as [number, number]
  if (from < 0 || to < 0) return []
  const lines: Line[] = []
  const step = to < from ? -1 : 1
  for (let at = from; at !== to + step; at += step) {
    const row = rows[at]!
    if (row.type !== 'gap') lines.push(row)
    else if (row.hidden) break
  }
  return step < 0 ? lines.reverse() : lines
}

export function chunks<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size))
}

/** Heights in pixels, for what has not been drawn yet. */
export const LINE_HEIGHT = 20
export const BAR_HEIGHT = 44
export const bodyHeight = (file: DiffFile) => BAR_HEIGHT + LINE_HEIGHT * (file.added + file.removed + 6)
