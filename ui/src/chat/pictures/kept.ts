import { getContext, setContext } from 'svelte'
import type { KeptPicture } from '../wire'

const KEY = Symbol()

/** Gives the text below the pictures that were kept with it. */
export const provideKept = (pictures: () => KeptPicture[]) => setContext(KEY, pictures)
export const useKept = () => getContext<(() => KeptPicture[]) | undefined>(KEY)

/** Reports whether a reply's picture is the one that a tool returned: the same bytes, or the same file. */
export function isSame(kept: KeptPicture, returned: { blob: string; path?: string }, dir: string): boolean {
  const whole = (path: string) => (path.startsWith('/') ? path : `${dir}/${path}`).replaceAll('/./', '/')
  if (!kept.blob) return false
  return kept.blob === returned.blob || (!!returned.path && whole(kept.path) === whole(returned.path))
}
