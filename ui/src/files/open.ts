import { router } from '$lib/router.svelte'
import { getContext, setContext } from 'svelte'

/** The address of the Files view of the session on screen, with these parameters and no others. */
export function filesHref(query: Record<string, string> = {}): string {
  return `${router.path}?${new URLSearchParams({ view: 'files', ...query })}`
}

/** The address of a file in the session on screen. Its path is absolute, or relative to the working folder. */
export function fileHref(path: string, line?: number, last?: number): string {
  const lines = last && last !== line ? `${line}-${last}` : `${line}`
  return filesHref({ file: path, ...(line ? { line: lines } : {}) })
}

export function openFile(path: string, line?: number): void {
  router.go(fileHref(path, line))
}

/** Where the paths in the text below lead. Without it, as for a guest, they stay text. */
export interface Linking {
  readonly folders: string[]
  /** The folder at which the links of a document start. */
  readonly base?: string
}

const KEY = Symbol()

export const provideLinking = (linking: Linking) => setContext(KEY, linking)
export const useLinking = () => getContext<Linking | undefined>(KEY)
