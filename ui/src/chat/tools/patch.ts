/** One line of a diff. `number` counts in the new file, or in the old one for a removed line. */
export interface PatchLine {
  type: 'added' | 'removed' | 'context' | 'gap' | 'note'
  text: string
  number?: number
}

/** Reads unified diff hunks. A line that it does not know is kept, so nothing is hidden from an approval. */
export function parsePatch(patch: string): PatchLine[] {
  const lines: PatchLine[] = []
  let before = 1
  let after = 1
  for (const line of patch ? patch.replace(/\n$/, '').split('\n') : []) {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/.exec(line)
    const text = line.slice(1)
    if (hunk) {
      before = Number(hunk[1])
      after = Number(hunk[2])
      if (lines.length) lines.push({ type: 'gap', text: '' })
    } else if (line.startsWith('+')) {
      lines.push({ type: 'added', text, number: after++ })
    } else if (line.startsWith('-')) {
      lines.push({ type: 'removed', text, number: before++ })
    } else if (line.startsWith(' ') || !line) {
      before++
      lines.push({ type: 'context', text, number: after++ })
    } else {
      lines.push({ type: 'note', text: line })
    }
  }
  return lines
}
