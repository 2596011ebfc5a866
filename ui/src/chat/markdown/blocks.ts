import { Lexer, type MarkedToken } from 'marked'

/** A later line can still join the last block to the one before it, as with a list's next item. */
const UNSETTLED = 2

/** Lexes Markdown into top-level blocks. */
export function lex(text: string): MarkedToken[] {
  return [...Lexer.lex(text, { gfm: true, breaks: true })] as MarkedToken[]
}

/** Lexes a growing text. Only its last blocks are read again, and the earlier ones keep their identity. */
export class BlockStream {
  #settled: MarkedToken[] = []
  #length = 0
  #text = ''

  read(raw: string): MarkedToken[] {
    const text = raw.replace(/\r\n?/g, '\n')
    if (!text.startsWith(this.#text)) {
      this.#settled = []
      this.#length = 0
    }
    this.#text = text

    const tail = lex(text.slice(this.#length))
    let open = tail.filter((token) => token.type !== 'space').length
    let taken = 0
    for (const token of tail) {
      if ((open <= UNSETTLED && (token.type !== 'space' || !taken)) || !text.startsWith(token.raw, this.#length)) break
      if (token.type !== 'space') open--
      this.#settled.push(token)
      this.#length += token.raw.length
      taken++
    }
    return [...this.#settled, ...tail.slice(taken)]
  }
}
