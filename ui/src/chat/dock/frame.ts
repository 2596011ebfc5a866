import { getContext, setContext, type Snippet } from 'svelte'

/** What the dock gives to the ask or the problem that it holds. */
export interface Frame {
  readonly folded: boolean
  toggle: () => void
  /** Controls for the end of the first line. */
  corner: Snippet
}

const key = Symbol()

export const provideFrame = (frame: Frame) => setContext(key, frame)

/** There is none outside a dock, as on Home. */
export const useFrame = () => getContext<Frame | undefined>(key)
