import type { Schemas } from '$lib/api/types'

/** A line of a file. A removed line is on the old side, and every other on the new. Lines count from 1. */
export interface Place {
  /** As in `DiffFile.path`: relative to the session's folder, or absolute in an added one. */
  path: string
  side: 'old' | 'new'
  line: number
}

/** The lines that a person has tapped or dragged over, in one file. */
export interface Selection {
  path: string
  /** 'old' only if all of them are removed lines. */
  side: 'old' | 'new'
  from: number
  to: number
  /** The text of the lines `from` to `to` on that side, without line ends. */
  lines: string[]
  /** The line of the new side at which they stand, or before which they stood. */
  near: number
  /** False where the numbers are not those of the file on disk: on the old side, or in a turn that others followed. */
  current: boolean
}

/** The Changes view, as the features in its slots see it. Every field is reactive. */
export interface Review {
  /** Replaced whenever the view compares again. */
  readonly diff: Schemas['DiffSet'] | undefined
  /** The diff is not of the files as they are now: it is a past turn's, or a newer one waits behind the selection. */
  readonly behind: boolean
  /** Set once the finger or the mouse is lifted. */
  readonly selection: Selection | undefined
  clearSelection(): void
  /** Compares again soon. */
  stale(): void
  /** Replaces the lines under which `owner` wants the `underLine` slot. They are shown even outside the hunks. */
  pin(owner: string, places: Place[]): void
  /** Unfolds a file and scrolls to it, or to a pinned line. It reports whether this scope has the file. */
  reveal(place: Pick<Place, 'path'> & Partial<Place>): boolean
}
