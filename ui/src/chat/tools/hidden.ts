/** A run of text. `code` is set when it stands for a character that would be invisible or would reorder its line. */
export interface Run {
  text: string
  code?: string
}

// Controls, format characters, every space but the plain one, and blank letters. Tabs and line feeds stay.
const HIDDEN = /((?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u

/** Splits text so that each hidden character can be shown by its code point. */
export function revealHidden(text: string): Run[] {
  return text.split(HIDDEN).flatMap((part, index): Run[] => {
    if (index % 2 === 0) return part ? [{ text: part }] : []
    const hex = (part.codePointAt(0) ?? 0).toString(16).toUpperCase()
    return [{ text: part, code: `U+${hex.padStart(4, '0')}` }]
  })
}

/** Drops the colour and cursor sequences that programs write for a terminal. */
export function stripTerminalCodes(output: string): string {
  return output.replace(/\p{Cc}(?<![\t\n\r])(?:\[[0-9;?]*[ -/]*[@-~])?/gu, '')
}

/** Also keeps only the last state of each line that was drawn over, as a progress bar is. */
export function asOnTerminal(output: string): string {
  const lines = stripTerminalCodes(output).split('\n')
  return lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n')
}
