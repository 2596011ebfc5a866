/** How long a touch, a wheel or a key explains a scroll. */
const INPUT_MS = 1000
/** How long a change of the page explains one. */
const CHANGE_MS = 300

/**
 * Tells the reader's scrolling from the browser's. A browser moves a list up when its box grows, even for less than a
 * frame, as between two cards. The scroll event comes when the box is small again, and looks like the reader's.
 */
export class Intent {
  /** The reader has handled the list since it was made. */
  touched = false
  #pressed = false
  #inputAt = -Infinity
  #changeAt = -Infinity
  #frame = 0
  readonly #changes = new MutationObserver(() => this.changed())
  readonly #listening = new AbortController()

  constructor(viewport: HTMLElement) {
    const options = { passive: true, capture: true, signal: this.#listening.signal }
    for (const type of ['wheel', 'touchmove', 'keydown', 'focusin', 'pointerdown']) {
      viewport.addEventListener(type, () => this.#input(), options)
    }
    // Dragging a scroll bar sends nothing between the press and the release.
    addEventListener('pointerdown', ({ target }) => (this.#pressed = target === viewport), options)
    for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => (this.#pressed = false), options)
    // A field that fits its text changes only its style, and may end up as tall as before.
    this.#changes.observe(document.body, { childList: true, subtree: true, attributeFilter: ['style'] })
  }

  /** Notes that the page's layout changed. Its time counts from the frame that shows it, however late that comes. */
  changed(): void {
    this.#changeAt = Infinity
    cancelAnimationFrame(this.#frame)
    this.#frame = requestAnimationFrame(() => {
      this.#frame = requestAnimationFrame(() => (this.#changeAt = performance.now()))
    })
  }

  /** Reports whether a move up was meant. On a still page any is: find-in-page and screen readers send no input. */
  meant(distance: number): boolean {
    const now = performance.now()
    if (this.#pressed || now - this.#inputAt < INPUT_MS) return true
    return distance > innerHeight || now - this.#changeAt > CHANGE_MS
  }

  close(): void {
    this.#listening.abort()
    this.#changes.disconnect()
  }

  #input(): void {
    this.touched = true
    this.#inputAt = performance.now()
  }
}
