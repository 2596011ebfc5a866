/** A run of lines, both ends included. */
export interface Lines {
  first: number
  last: number
}

const MOST_QUOTED = 8000

export const nameLines = ({ first, last }: Lines) => (first === last ? `${first}` : `${first}-${last}`)

/** Words some lines for a prompt. `offset` is what the file's numbers are ahead of the text's, if that is known. */
export function quote(path: string, text: string, lines: Lines, offset: number | undefined): string {
  const quoted = text
    .split('\n')
    .slice(lines.first - 1, lines.last)
    .join('\n')
  const where =
    offset === undefined ? path : `${path}:${nameLines({ first: lines.first + offset, last: lines.last + offset })}`
  const shown = quoted.length > MOST_QUOTED ? `${quoted.slice(0, MOST_QUOTED)}…` : quoted
  const fence = '`'.repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return `In ${where}\n${fence}\n${shown}\n${fence}\n`
}
