import { untrack } from 'svelte'

const REPEAT_MS = 30_000

/**
 * Tells a machine what is being typed for, so that the agent is up by the time of Send. A draft that was merely left
 * there starts nothing. `subject` is undefined while the text is not for an agent.
 */
export function whileTyping<T>(
  text: () => string,
  subject: () => T | undefined,
  tell: (subject: T) => Promise<unknown>,
) {
  const left = untrack(text)
  let told = { what: '', at: 0 }
  $effect(() => {
    const now = text() && text() !== left ? subject() : undefined
    const what = JSON.stringify(now)
    if (now === undefined || (what === told.what && Date.now() - told.at < REPEAT_MS)) return
    told = { what, at: Date.now() }
    // Without it the agent starts with the prompt.
    untrack(() => tell(now)).catch(() => {})
  })
}
