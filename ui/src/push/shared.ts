// What the page and the service worker both know.
import { match, sessionPattern } from '$lib/paths'
import { cache } from '$lib/storage/cache'

/** One ask, on the machine with a node id. */
export interface AskAddress {
  machine: string
  session: string
  ask: string
}

function parseURL(text: string) {
  try {
    return new URL(text)
  } catch {
    return undefined
  }
}

/** The ask that a notification's link opens, if it opens one. */
export function askIn(link: unknown): AskAddress | undefined {
  const url = typeof link === 'string' && parseURL(link)
  if (!url) return undefined
  const [parts, ask] = [match(sessionPattern, url.pathname), url.searchParams.get('ask')]
  return parts && ask ? { machine: parts.machine!, session: parts.id!, ask } : undefined
}

export const askKey = ({ machine, session, ask }: AskAddress) => `${machine}/${session}/${ask}`

/** The machines that the worker may call, by node id. A push names only an id, so it cannot send the worker elsewhere. */
export type Directory = Record<string, { name: string; url: string }>

export const directory = {
  get: async () => (await cache.get<Directory>('push:machines')) ?? {},
  set: (machines: Directory) => cache.set('push:machines', machines),
}

/** The keys of the fleet's open asks. The page sets them all, and the worker keeps count while no page is open. */
export const badge = {
  async change(edit: (asks: string[]) => string[]) {
    await navigator.locks?.request('push:asks', async () => {
      const asks = [...new Set(edit((await cache.get<string[]>('push:asks')) ?? []))]
      await cache.set('push:asks', asks)
      await navigator.setAppBadge?.(asks.length).catch(() => {})
    })
  },
}

export type WorkerMessage = { type: 'open'; path: string } | { type: 'pushed' }

/**
 * Chromium forgets a notification if the list is read while it is being shown, so the two take turns. The wait is
 * bounded, since a frozen page must not keep a push from being shown.
 */
export async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  let begun: Promise<T> | undefined
  const signal = AbortSignal.timeout(3000)
  await navigator.locks.request('notifications', { signal }, () => (begun = work())).catch(() => {})
  return begun ?? work()
}
