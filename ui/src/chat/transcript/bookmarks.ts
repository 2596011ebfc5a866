import { local } from '$lib/storage/local'

/** Where this device left a conversation. */
export interface Bookmark {
  /** Seqs of another epoch mean nothing. */
  epoch: string
  /** The last event that was on the screen. */
  read: number
  /** The first row in view and its distance from the top. Absent at the end of the conversation. */
  top?: { seq: number; below: number }
}

const KEY = 'bookmarks'
const MOST = 200

function all(): [string, Bookmark][] {
  const stored = local.get<[string, Bookmark][]>(KEY)
  return Array.isArray(stored) ? stored : []
}

export function loadBookmark(name: string): Bookmark | undefined {
  return all().find(([key]) => key === name)?.[1]
}

/** Keeps a bookmark. Those of the conversations that were left longest ago make room. */
export function saveBookmark(name: string, bookmark: Bookmark): void {
  local.set(KEY, [[name, bookmark], ...all().filter(([key]) => key !== name)].slice(0, MOST))
}
