import { problemOf } from '$lib/api/client'
import type { Problem } from '$lib/api/types'
import type { FileView, Folders, PartQuery } from './folders'

const lineEnds = (view: FileView) => (view.text ?? '').split('\n').length - 1

/** One open file, or the part of it that is on screen. */
export class Reading {
  view = $state.raw<FileView>()
  problem = $state.raw<Problem>()
  /** Where a part opens: at the side that it was entered from. */
  side = $state<'top' | 'end' | 'line'>('line')
  busy = $state(false)
  #latest = 0

  constructor(
    private folders: Folders,
    private cited: string,
    private line?: number,
  ) {}

  /** Reads it for the first time, or again if it has changed. A part stays as it is until another is asked for. */
  refresh() {
    if (!this.view?.part) return this.#load({ line: this.line }, this.view?.version)
  }

  start = () => this.#load({ line: 1 }, undefined, 'top')
  earlier = () => this.#load({ before: this.view?.part?.from }, undefined, 'end')
  later = () => this.#load({ from: this.view?.part?.to }, undefined, 'top')
  end = () => this.#load({}, undefined, 'end')

  async #load(query: PartQuery, known?: string, side?: 'top' | 'end') {
    const [mine, before] = [++this.#latest, this.view]
    this.busy = true
    try {
      const settled = !!before && before.kind !== 'choice'
      const view = await this.folders.view({
        ...query,
        known,
        path: settled ? before.path : this.cited,
        guess: !settled,
      })
      if (mine !== this.#latest) return
      this.problem = undefined
      this.view = known && view.version === known ? { ...view, text: before?.text } : numbered(view, before)
      this.side = side ?? (view.part && !this.line ? 'end' : 'line')
    } catch (error) {
      if (mine === this.#latest) this.problem = problemOf(error)
    } finally {
      if (mine === this.#latest) this.busy = false
    }
  }
}

/** Far into a file the machine counts no lines, but the numbers of a part follow from those of its neighbour. */
function numbered(view: FileView, neighbour?: FileView): FileView {
  const [part, known] = [view.part, neighbour?.part]
  if (!part || part.first_line || !known?.first_line) return view
  if (part.from === known.to) return { ...view, part: { ...part, first_line: known.first_line + lineEnds(neighbour!) } }
  if (part.to === known.from) return { ...view, part: { ...part, first_line: known.first_line - lineEnds(view) } }
  return view
}
