const MOST_WORDS = 300

const wordsOf = (text: string) => text.match(/[\p{L}\p{N}_]+|\s+|./gsu) ?? []

/** The offsets of the parts of `text` that `other` lacks. Lines with little in common have none. */
export function changedParts(text: string, other: string): [start: number, end: number][] {
  const [a, b] = [wordsOf(text), wordsOf(other)]
  if (a.length > MOST_WORDS || b.length > MOST_WORDS) return []

  // The most characters that a from i on, and b from j on, have in common.
  const common = new Uint32Array((a.length + 1) * (b.length + 1))
  const cell = (i: number, j: number) => i * (b.length + 1) + j
  const best = (i: number, j: number) => common[cell(i, j)]!
  for (let i = a.length - 1; i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      common[cell(i, j)] = a[i] === b[j] ? best(i + 1, j + 1) + a[i]!.length : Math.max(best(i + 1, j), best(i, j + 1))
  if (best(0, 0) * 5 < text.length + other.length) return []

  const parts: [number, number][] = []
  for (let i = 0, j = 0, offset = 0; i < a.length;) {
    if (a[i] === b[j]) j++
    else if (j < b.length && best(i, j + 1) > best(i + 1, j)) {
      j++
      continue
    } else {
      const last = parts.at(-1)
      if (last && !text.slice(last[1], offset).trim()) last[1] = offset + a[i]!.length
      else parts.push([offset, offset + a[i]!.length])
    }
    offset += a[i++]!.length
  }
  return parts
}
