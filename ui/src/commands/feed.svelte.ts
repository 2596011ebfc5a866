import { problemOf } from '$lib/api/client'
import type { Problem } from '$lib/api/types'
import { read, type Address, type Command } from './api'
import { Printout, type Line } from './printout'

/** A card shows the end of the output. The whole is all that the machine keeps, as far as a page can bear. */
const sizes = {
  end: { head: 0, tail: 200, bytes: 32 << 10 },
  whole: { head: 2000, tail: 3000, bytes: 256 << 10 },
}

/** A command and its output, as far as they have been fetched. */
export class Feed {
  command = $state.raw<Command>()
  lines = $state.raw<Line[]>([])
  secret = $state(false)
  problem = $state.raw<Problem>()

  #printout: Printout
  #next = 0
  #complete = false
  #busy = false
  #stale = false

  constructor(
    private address: Address,
    readonly extent: keyof typeof sizes,
  ) {
    this.#printout = new Printout(sizes[extent].head, sizes[extent].tail)
  }

  /** Fetches now, and after each change. It returns the way to stop. */
  follow(): () => void {
    void this.refresh()
    return this.address.machine.onChanged(`command:${this.address.command}`, () => void this.refresh())
  }

  /** One request is under way at a time, so a slow link skips output instead of falling behind. */
  async refresh(): Promise<void> {
    this.#stale = true
    if (this.#busy) return
    this.#busy = true
    try {
      while (this.#stale && !this.#complete) {
        this.#stale = false
        await this.#fetch()
      }
      this.problem = undefined
    } catch (error) {
      this.problem = problemOf(error)
    }
    this.#busy = false
  }

  async #fetch() {
    const end = this.extent === 'end' || this.#next > 0
    const piece = await read(this.address, { from: this.#next, limit: sizes[this.extent].bytes, end })
    const bytes = Uint8Array.from(atob(piece.data ?? ''), (letter) => letter.charCodeAt(0))
    if (piece.from > this.#next) this.#printout.skip()
    this.#printout.write(bytes)
    this.#next = Math.max(this.#next, piece.from + bytes.length)
    this.#stale ||= this.#next < piece.size
    this.#complete = !!piece.command.result && this.#next >= piece.size
    this.command = piece.command
    this.secret = !!piece.secret
    this.lines = this.#printout.lines
  }
}
