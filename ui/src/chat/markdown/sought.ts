import { getContext, setContext } from 'svelte'

/** The words that a search found in the text below. */
export interface Sought {
  readonly words?: string
  /** Says that more of the text is on the page. */
  found(): void
}

const KEY = Symbol()
const WORD = /[\p{L}\p{N}\p{M}]+/gu

export const provideSought = (sought: Sought) => setContext(KEY, sought)
export const useSought = () => getContext<Sought | undefined>(KEY)

/** Splits a text at each place where the words stand whole and in order. The odd parts are those places. */
export function splitAt(text: string, words: string): string[] {
  const wanted = words.toLowerCase().match(WORD) ?? []
  const present = wanted.length ? [...text.matchAll(WORD)] : []
  const parts: string[] = []
  let taken = 0
  for (const [at, { index }] of present.entries()) {
    if (index < taken || !wanted.every((word, next) => present[at + next]?.[0].toLowerCase() === word)) continue
    const last = present[at + wanted.length - 1]!
    const end = last.index + last[0].length
    parts.push(text.slice(taken, index), text.slice(index, end))
    taken = end
  }
  return [...parts, text.slice(taken)]
}
