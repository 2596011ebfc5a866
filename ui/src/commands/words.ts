import type { Schemas } from '$lib/api/types'
import { textOf, type Line } from './printout'

/** Undoes what a phone's keyboard makes of quotes and of two hyphens. */
export function straighten(command: string): string {
  return command
    .replace(/[‘’]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/(^|\s)—/g, '$1--')
}

/** A command as it was meant on this device. */
export const asTyped = (command: string) => (matchMedia('(pointer: coarse)').matches ? straighten(command) : command)

export function outcome({ outcome, status }: Schemas['CommandResult']): string {
  return { exited: `Exit ${status}`, stopped: 'Stopped', lost: 'Lost' }[outcome]
}

const [firstLines, lastLines, lineLength] = [40, 200, 400]
const leftOut = '[…]'

function fenced(text: string, language = '') {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length))
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text}\n${fence}`
}

/** The prompt that tells the agent of a command, with the beginning and the end of its output. */
export function report({ command, result }: Schemas['ShellCommand'], lines: Line[]): string {
  const texts = lines.map((line) => (line.gap ? leftOut : textOf(line).trimEnd()))
  if (texts.length > firstLines + lastLines) texts.splice(firstLines, texts.length - firstLines - lastLines, leftOut)
  const output = texts.map((text) => (text.length > lineLength ? text.slice(0, lineLength) + leftOut : text)).join('\n')
  const end = !result
    ? 'It is still running.'
    : { exited: `It exited with status ${result.status}.`, stopped: 'It was stopped.', lost: 'Its end is unknown.' }[
        result.outcome
      ]
  const printed = output ? `Its output:\n\n${fenced(output)}` : 'It printed nothing.'
  return `I ran this command:\n\n${fenced(command, 'sh')}\n\n${end} ${printed}`
}
