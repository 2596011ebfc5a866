import { newKey } from '$lib/api/client'
import type { Ask, Session } from '$lib/api/types'
import { directory, type AskAddress } from '../shared'
import type { Notice } from './notice'

// The notification waits this long for a machine that may be out of reach.
const showLimit = 2500
const answerLimit = 10_000
// What the smallest notification shows without cutting it.
const longestCommand = 80

const deny = { action: 'deny', title: 'Deny' } as const

async function locate({ machine, session }: AskAddress) {
  const known = (await directory.get())[machine]
  if (!known) throw new Error('The machine is not one of this app’s.')
  return { name: known.name, url: `${known.url}/api/v1/sessions/${encodeURIComponent(session)}` }
}

async function openAsk(url: string, id: string, limit: number) {
  const response = await fetch(url, { signal: AbortSignal.timeout(limit) })
  if (!response.ok && response.status !== 404) throw new Error(`The machine answered ${response.status}.`)
  return ((await response.json()) as Partial<Session>).asks?.find((ask) => ask.id === id)
}

/** The command, if a notification can show all of it: short, on one line, with nothing invisible. */
function wholeCommand({ call }: Ask) {
  if (call?.kind !== 'execute' || !call.command || call.command.blob) return undefined
  const { text } = call.command
  const fits = new TextEncoder().encode(text).length <= longestCommand && /^[^\p{C}\p{Zl}\p{Zp}]+$/u.test(text)
  // A switch, such as one that leaves the sandbox, changes what the command may do, and only the card shows it.
  const switched = call.input.blob || /":\s*true/.test(call.input.text)
  return fits && !switched ? text : undefined
}

/** What to show in place of the generic line, where notifications have buttons. */
export async function detailsOf(address: AskAddress): Promise<Partial<Notice> | undefined> {
  if (((Notification as { maxActions?: number }).maxActions ?? 0) < 2) return undefined
  const { name, url } = await locate(address)
  const ask = await openAsk(url, address.ask, showLimit)
  if (ask?.type !== 'tool' || !ask.call) return undefined
  const command = wholeCommand(ask)
  if (command) {
    return {
      title: `Run this on ${name}?`,
      body: command,
      command,
      actions: [{ action: 'allow', title: 'Allow' }, deny],
    }
  }
  const body = ask.call.command ? 'The command does not fit here. Tap to read it.' : ask.call.title
  return { title: `An agent on ${name} needs you`, body, actions: [deny] }
}

/** Answers from a notification's button. It gives what to tell the person, unless all went well. */
export async function answer(address: AskAddress, allow: boolean, shown?: string) {
  const answered = { title: 'That was already answered', open: false }
  try {
    const { url } = await locate(address)
    const ask = await openAsk(url, address.ask, answerLimit)
    // After a restore of the database, an old id may name another ask.
    if (!ask || (allow && (!shown || wholeCommand(ask) !== shown))) return answered
    const response = await fetch(`${url}/asks/${encodeURIComponent(ask.id)}`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', 'Idempotency-Key': newKey() },
      body: JSON.stringify({ allow }),
      signal: AbortSignal.timeout(answerLimit),
    })
    if (response.ok) return undefined
    if (response.status === 409) return answered
  } catch {
    // Told below.
  }
  return { title: 'Your answer did not get through. Tap to open.', open: true }
}
