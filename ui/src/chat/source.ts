import { getContext, setContext } from 'svelte'
import type { Text } from './wire'

/** Where a transcript gets what its events only name. It is all that rendering needs of a machine. */
export interface Source {
  /** The session's working folder. Paths inside it are shown relative to it. */
  readonly dir: string
  /** The machine can be reached. What failed to load is fetched again when this turns true. */
  readonly online?: boolean
  blob(name: string): Promise<Blob>
  image(path: string): Promise<Blob>
}

const KEY = Symbol()

export const provideSource = (source: Source) => setContext(KEY, source)
export const useSource = () => getContext<Source>(KEY)

/** Returns all of a text, fetching it if it was clipped. */
export async function wholeText(source: Source, text: Text): Promise<string> {
  return text.blob ? (await source.blob(text.blob)).text() : text.text
}
