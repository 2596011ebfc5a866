/** Within this many pixels of the end, the reader is following. */
const NEAR_END = 24

/**
 * Keeps a list at its end while the reader follows, and otherwise keeps the row being read where it is. Safari has no
 * scroll anchoring, so the browser's own is switched off and this one serves everywhere.
 */
export class ScrollKeeper {
  #following = true
  #top = 0
  #anchors: { row: HTMLElement; at: number }[] = []
  readonly #observer = new ResizeObserver(() => this.restore())

  constructor(
    private readonly viewport: HTMLElement,
    private readonly list: HTMLElement,
    private readonly moved: (following: boolean) => void,
    /** Reports whether the list's end is the conversation's. Any other end is not followed. */
    private readonly live: () => boolean,
  ) {
    this.#observer.observe(viewport)
    this.#observer.observe(list)
    viewport.addEventListener('scroll', () => this.#scrolled(), { passive: true })
  }

  /** Goes to the end and stays there. */
  follow(): void {
    this.#following = true
    this.restore()
  }

  /** Stops following, so that something which the reader opens grows downwards from where it was tapped. */
  hold(): void {
    this.#following = false
    this.#mark()
  }

  /** Brings a row to the top and keeps it there. */
  show(row: HTMLElement): void {
    this.viewport.scrollTop = row.offsetTop
    this.hold()
    this.moved(false)
  }

  /** Undoes what a change of size did to the position. */
  restore(): void {
    // A scroll whose event is still on its way counts first.
    if (this.viewport.scrollTop < this.#top - 1 && !this.#atEnd()) this.#following = false
    if (this.#following) {
      this.viewport.scrollTop = this.viewport.scrollHeight
    } else {
      const anchor = this.#anchors.find(({ row }) => row.isConnected)
      const shift = anchor ? anchor.row.offsetTop - anchor.at : 0
      if (shift) this.viewport.scrollTop += shift
      this.#following = this.#atEnd()
    }
    this.#mark()
    this.moved(this.#following)
  }

  close(): void {
    this.#observer.disconnect()
  }

  #atEnd(): boolean {
    const { scrollHeight, scrollTop, clientHeight } = this.viewport
    return this.live() && scrollHeight - scrollTop - clientHeight < NEAR_END
  }

  #scrolled(): void {
    const top = this.viewport.scrollTop
    if (top === this.#top) return
    const { scrollHeight, clientHeight } = this.viewport
    const up = top < this.#top && scrollHeight - top - clientHeight > 1
    this.#following = !up && (this.#following || this.#atEnd())
    this.#mark()
    this.moved(this.#following)
  }

  /** Notes the first rows in view. An older page can replace the very first, so its neighbours are noted too. */
  #mark(): void {
    this.#top = this.viewport.scrollTop
    this.#anchors = []
    if (this.#following) return
    const rows = this.list.querySelectorAll<HTMLElement>('[data-row]')
    for (const row of rows) {
      if (row.offsetTop + row.offsetHeight <= this.#top) continue
      if (this.#anchors.push({ row, at: row.offsetTop }) === 3) break
    }
  }
}
