import { Intent } from './intent'

/** Within this many pixels of the end, the reader is following. */
const NEAR_END = 24

/**
 * Keeps a list at its end while the reader follows, and otherwise keeps the row being read where it is. Safari has no
 * scroll anchoring, so the browser's own is switched off and this one serves everywhere.
 */
export class ScrollKeeper {
  #following = true
  #top = 0
  #anchors: { element: HTMLElement; at: number }[] = []
  /** What was last brought into view. It is the first anchor until the reader scrolls. */
  #shown?: HTMLElement
  readonly #intent: Intent
  readonly #observer = new ResizeObserver(() => {
    this.#intent.changed()
    this.#keepPlace()
    // What is drawn in answer may resize the list, which must not happen inside the observer.
    cancelAnimationFrame(this.#frame)
    this.#frame = requestAnimationFrame(() => this.moved(this.#following))
  })
  #frame = 0

  constructor(
    private readonly viewport: HTMLElement,
    private readonly list: HTMLElement,
    private readonly moved: (following: boolean) => void,
    /** Reports whether the list's end is the conversation's. Any other end is not followed. */
    private readonly live: () => boolean,
  ) {
    this.#intent = new Intent(viewport)
    this.#observer.observe(viewport)
    this.#observer.observe(list)
    viewport.addEventListener('scroll', () => this.#scrolled(), { passive: true })
  }

  get following(): boolean {
    return this.#following
  }

  /** The reader has handled the list. */
  get touched(): boolean {
    return this.#intent.touched
  }

  /** Goes to the end and stays there. */
  follow(): void {
    this.#following = true
    this.#top = 0
    this.restore()
  }

  /** Stops following, so that something which the reader opens grows downwards from where it was tapped. */
  hold(): void {
    this.#following = false
    this.#mark()
  }

  /** Puts an element some pixels below the top and keeps it there. If that reaches the end, the end is followed. */
  show(element: HTMLElement, below = 0): void {
    this.viewport.scrollTop = this.#topOf(element) - below
    this.#shown = element
    this.#following = this.#atEnd()
    this.#mark()
    this.moved(this.#following)
  }

  /** The rows in view, each with its distance from the top. */
  inView(): { row: HTMLElement; below: number }[] {
    const { scrollTop, clientHeight } = this.viewport
    const found = []
    for (const row of this.list.querySelectorAll<HTMLElement>('[data-row]')) {
      if (row.offsetTop >= scrollTop + clientHeight) break
      if (row.offsetTop + row.offsetHeight > scrollTop) found.push({ row, below: row.offsetTop - scrollTop })
    }
    return found
  }

  /** Undoes what a change of size did to the position. */
  restore(): void {
    this.#keepPlace()
    this.moved(this.#following)
  }

  #keepPlace(): void {
    // A scroll whose event is still on its way counts first.
    if (this.#wentUp() && !this.#atEnd()) this.#following = false
    if (this.#following) {
      this.viewport.scrollTop = this.viewport.scrollHeight
    } else {
      const anchor = this.#anchors.find(({ element }) => element.isConnected)
      const shift = anchor ? this.#topOf(anchor.element) - anchor.at : 0
      if (shift) this.viewport.scrollTop += shift
      this.#following = this.#atEnd()
    }
    this.#mark()
  }

  close(): void {
    cancelAnimationFrame(this.#frame)
    this.#observer.disconnect()
    this.#intent.close()
  }

  #topOf(element: HTMLElement): number {
    return Math.round(element.getBoundingClientRect().top - this.list.getBoundingClientRect().top)
  }

  #fromEnd(): number {
    const { scrollHeight, scrollTop, clientHeight } = this.viewport
    return scrollHeight - scrollTop - clientHeight
  }

  #atEnd(): boolean {
    return this.live() && this.#fromEnd() < NEAR_END
  }

  #wentUp(): boolean {
    const distance = this.#top - this.viewport.scrollTop
    return distance > 0 && this.#fromEnd() > 1 && this.#intent.meant(distance)
  }

  #scrolled(): void {
    const top = this.viewport.scrollTop
    if (top === this.#top) return
    const up = this.#wentUp()
    if (this.#following && top < this.#top && !up) return this.restore()
    this.#following = !up && (this.#following || this.#atEnd())
    this.#shown = undefined
    this.#mark()
    this.moved(this.#following)
  }

  /** Notes the first rows in view. An older page can replace the very first, so its neighbours are noted too. */
  #mark(): void {
    this.#top = this.viewport.scrollTop
    if (this.#following) this.#shown = undefined
    const rows = this.#following ? [] : this.inView().map(({ row }) => row)
    const elements = this.#shown ? [this.#shown, ...rows] : rows
    this.#anchors = elements.slice(0, 4).map((element) => ({ element, at: this.#topOf(element) }))
  }
}
