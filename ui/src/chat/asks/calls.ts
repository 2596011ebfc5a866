import { wholeText, type Source } from '../source'
import type { Ask, Text, ToolCall } from '../wire'

/** The texts that a person must see to judge a call. */
function decisive({ command, diffs = [], input }: ToolCall): Text[] {
  const texts = [...(command ? [command] : []), ...diffs.map((diff) => diff.patch)]
  return texts.length ? texts : [input]
}

export function isClipped(call: ToolCall): boolean {
  return decisive(call).some((text) => text.blob)
}

/** Returns the call with every text that decides it in full. */
export async function unclipped(source: Source, call: ToolCall): Promise<ToolCall> {
  const copy: ToolCall = JSON.parse(JSON.stringify(call))
  const fill = async (text: Text) => Object.assign(text, { text: await wholeText(source, text), blob: undefined })
  await Promise.all(decisive(copy).map(fill))
  return copy
}

/** The agent's own choices, less those that Allow, Deny and Always allow stand for. */
export function extraOptions({ options = [], always = [] }: Ask) {
  const plain = [true, false].map((allows) => options.find((option) => option.allows === allows && !option.lasts))
  return options.filter((option) => !plain.includes(option) && !(always.length && option.allows && option.lasts))
}
