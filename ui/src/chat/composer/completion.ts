/** The word at the caret that can be completed: a slash command or an @file. */
export interface Trigger {
  sign: '/' | '@'
  query: string
  start: number
  end: number
}

/** Finds the trigger that ends at the caret. A command counts only as the first word. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const from = Math.max(0, caret - 256)
  const word = text.slice(from, caret).split(/\s/).at(-1) ?? ''
  const start = caret - word.length
  const sign = word[0]
  if (sign !== '@' && (sign !== '/' || text.slice(0, start).trim())) return undefined
  const rest = /^\S*/.exec(text.slice(caret, caret + 256))?.[0] ?? ''
  return { sign, query: word.slice(1), start, end: caret + rest.length }
}

/** Puts a choice in the trigger's place. A folder stays open for more typing. */
export function complete(text: string, trigger: Trigger, choice: string): { text: string; caret: number } {
  const spaced = /\s/.test(choice)
  const word = spaced ? `"${choice}"` : choice
  const gap = choice.endsWith('/') && !spaced ? '' : ' '
  const head = text.slice(0, trigger.start) + trigger.sign + word + gap
  return { text: head + text.slice(trigger.end).replace(gap, (m, at) => (at ? m : '')), caret: head.length }
}

/** Keeps the names that contain the query, with those that begin with it first. */
export function matching<T extends { name: string }>(all: T[], query: string): T[] {
  const position = (item: T) => item.name.toLowerCase().indexOf(query.toLowerCase())
  return [...all.filter((item) => position(item) === 0), ...all.filter((item) => position(item) > 0)]
}
