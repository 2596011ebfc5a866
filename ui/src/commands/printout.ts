import { classOf, restyle, type Style } from './style'

export interface Run {
  text: string
  class: string
}

/** A line is replaced whenever it changes. One with `gap` stands for output that is left out. */
export interface Line {
  key: number
  runs: Run[]
  gap?: boolean
}

const longestLine = 2000
const longestCode = 4096

/* eslint-disable no-control-regex -- these are the codes of a terminal */
const token =
  /([^\x00-\x08\x0a-\x1f\x7f-\x9f]+)|\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]|[^]/g
const unfinished = /\x1b(?:\[[0-?]*[ -/]*|[\]P_^X][^\x07\x1b\n]*\x1b?|[ -/]*)$/
/* eslint-enable no-control-regex */

export const textOf = ({ runs }: Line) => runs.map(({ text }) => text).join('')

function slice(runs: Run[], from: number, to = Infinity): Run[] {
  let at = 0
  return runs.flatMap((run) => {
    const text = run.text.slice(Math.max(0, from - at), Math.max(0, to - at))
    at += run.text.length
    return text ? { ...run, text } : []
  })
}

/**
 * Turns a program's output into coloured lines. It follows a progress bar that redraws the last lines, and drops every
 * other code. It keeps the first `head` lines and the last `tail`.
 */
export class Printout {
  #lines: Line[] = []
  #keys = 0
  #row = 0
  #column = 0
  #style: Style = {}
  #class = ''
  #held = ''
  #decoder = new TextDecoder()

  constructor(
    private head: number,
    private tail: number,
  ) {
    this.#moveTo(0)
  }

  /** Without the empty ones at the end. */
  get lines(): Line[] {
    let end = this.#lines.length
    while (end > 0 && !this.#lines[end - 1]!.runs.length && !this.#lines[end - 1]!.gap) end--
    return this.#lines.slice(0, end)
  }

  /** The bytes may end in the middle of a character or a code. */
  write(bytes: Uint8Array): void {
    const text = this.#held + this.#decoder.decode(bytes, { stream: true })
    this.#held = unfinished.exec(text.slice(-longestCode))?.[0] ?? ''
    for (const [all, words, parameters, letter] of text.slice(0, text.length - this.#held.length).matchAll(token)) {
      if (words) this.#print(words)
      else if (letter) this.#obey(letter, parameters ?? '')
      else if (all === '\n') this.#newLine()
      else if (all === '\r') this.#column = 0
      else if (all === '\b') this.#column = Math.max(0, this.#column - 1)
    }
    this.#trim()
  }

  /** Marks that bytes are missing before the next. */
  skip(): void {
    this.#lines = this.head ? this.lines : []
    this.#lines.push({ key: this.#keys++, runs: [], gap: true })
    this.#moveTo(this.#lines.length)
    this.#column = 0
    this.#held = ''
    this.#decoder = new TextDecoder()
    this.#obey('m', '0')
  }

  #moveTo(row: number) {
    this.#row = row
    while (this.#lines.length <= row) this.#lines.push({ key: this.#keys++, runs: [] })
  }

  #newLine() {
    this.#column = 0
    this.#moveTo(this.#row + 1)
  }

  #edit(change: (runs: Run[]) => Run[]) {
    const line = this.#lines[this.#row]!
    this.#lines[this.#row] = { ...line, runs: change(line.runs) }
  }

  #print(words: string) {
    for (let at = 0; at < words.length;) {
      if (this.#column >= longestLine) this.#newLine()
      const text = words.slice(at, at + longestLine - this.#column)
      const [from, to] = [this.#column, this.#column + text.length]
      this.#edit((runs) => {
        const length = runs.reduce((sum, run) => sum + run.text.length, 0)
        const before = length <= from ? [...runs] : slice(runs, 0, from)
        if (length < from) before.push({ text: ' '.repeat(from - length), class: '' })
        const joined = before.at(-1)?.class === this.#class ? before.pop()!.text : ''
        return [...before, { text: joined + text, class: this.#class }, ...(length > to ? slice(runs, to) : [])]
      })
      this.#column = to
      at += text.length
    }
  }

  #obey(letter: string, parameters: string) {
    if (/[<=>?]/.test(parameters)) return
    const n = parseInt(parameters) || 0
    const by = Math.min(Math.max(n, 1), 200)
    switch (letter) {
      case 'm':
        this.#style = restyle(this.#style, parameters)
        this.#class = classOf(this.#style)
        break
      case 'A':
      case 'F':
        for (let left = by; left > 0 && this.#row > 0 && !this.#lines[this.#row - 1]!.gap; left--) this.#row--
        if (letter === 'F') this.#column = 0
        break
      case 'B':
        this.#moveTo(Math.min(this.#row + by, this.#lines.length))
        break
      case 'C':
        this.#column += by
        break
      case 'D':
        this.#column = Math.max(0, this.#column - by)
        break
      case 'G':
        this.#column = by - 1
        break
      case 'K':
        this.#edit((runs) => (n === 0 ? slice(runs, 0, this.#column) : []))
        break
      case 'J':
        // Clearing the whole screen would hide what a watcher printed before.
        if (n !== 0) break
        this.#lines.length = this.#row + 1
        this.#obey('K', '')
    }
  }

  #trim() {
    const extra = Math.min(this.#lines.length - this.tail, this.#row) - this.head
    if (extra <= 1) return
    this.#lines.splice(this.head, extra, { key: this.#keys++, runs: [], gap: true })
    this.#row -= extra - 1
  }
}
