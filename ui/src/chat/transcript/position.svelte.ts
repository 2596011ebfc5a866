import { tick } from 'svelte'
import { loadBookmark, saveBookmark, type Bookmark } from './bookmarks'
import type { Log } from './log.svelte'
import type { Row } from './reducer'
import { ScrollKeeper } from './scroll'

const SAVE_MS = 500

/** Where the reader is in a transcript, what they have read, and the ways to take them somewhere else. */
export class Position {
  following = $state(true)
  /** The seq of the row that a link led to. */
  target = $state<number>()
  /** The seq of the first row that came while the reader was away. */
  unread = $state<number>()

  readonly keeper: ScrollKeeper
  #bookmark?: Bookmark
  /** The place from the last visit, until the reader is back there. */
  #left?: Bookmark['top']
  /** The reader is looking at a log that is up to date, so what is on the screen counts as read. */
  #present = false
  #saving?: ReturnType<typeof setTimeout>

  /** Without a `name`, nothing outlasts the visit. */
  constructor(
    private readonly log: Log,
    private readonly viewport: HTMLElement,
    private readonly list: HTMLElement,
    private readonly name?: string,
  ) {
    this.#bookmark = name ? loadBookmark(name) : undefined
    this.#left = this.#bookmark?.top
    const moved = (following: boolean) => {
      log.following = this.following = following
      this.#note()
    }
    this.keeper = new ScrollKeeper(viewport, list, moved, () => !log.hasNewer)
  }

  /** Goes to the end of the conversation and stays there. */
  follow(): void {
    this.#left = undefined
    this.log.latest()
    this.keeper.follow()
  }

  /** Goes to an event, however far back it is. */
  async jump(seq: number): Promise<void> {
    this.#left = undefined
    const row = await this.#reveal(seq)
    this.target = row?.seq
    await tick()
    const element = this.#element(row)
    if (element) this.keeper.show(element)
    this.showFound()
  }

  /** Goes to the first marked word of the row that a link led to. */
  showFound(): void {
    const word = this.list.querySelector<HTMLElement>('.target mark')
    if (!word) return
    // It may be in a table or in code, which scroll sideways.
    word.scrollIntoView({ block: 'nearest', inline: 'center' })
    this.keeper.show(word, this.viewport.clientHeight / 3)
  }

  /** Goes to the place from the last visit, unless the reader has moved. */
  async resume(): Promise<void> {
    const left = this.#left
    if (!left || this.keeper.touched || this.#bookmark?.epoch !== this.log.epoch) return
    const row = await this.#reveal(left.seq).catch(() => undefined)
    const element = this.#element(row)
    if (element && this.#left && !this.keeper.touched) this.keeper.show(element, left.below)
  }

  /**
   * Marks what came while the reader was away. With `move`, it resumes, and takes a reader who was at the end only as
   * far as that mark.
   */
  async arrive(move: boolean): Promise<void> {
    const { log } = this
    if (move) await this.resume()
    const read = this.#bookmark?.epoch === log.epoch ? this.#bookmark.read : Infinity
    if (read < log.head) {
      const atEnd = move && this.keeper.following && !this.#left
      if (atEnd) await this.#reveal(read + 1).catch(() => undefined)
      const first = log.transcript.rows.find((row) => row.seq > read && isNews(row))
      this.unread = first?.seq ?? this.unread
      await tick()
      const element = this.#element(first)
      if (element && atEnd) this.keeper.show(element)
    }
    this.#left = undefined
    this.#present = log.current && !document.hidden
    this.#note()
  }

  /** Stops counting rows as read: the page is hidden, or the log is no longer up to date. */
  leave(): void {
    this.#present = false
    this.#save()
  }

  close(): void {
    this.leave()
    this.keeper.close()
  }

  async #reveal(seq: number): Promise<Row | undefined> {
    await this.log.reveal(seq)
    await tick()
    return this.log.transcript.rows.find((row) => row.seq >= seq)
  }

  #element(row?: Row): HTMLElement | null {
    return row ? this.list.querySelector(`[data-row="${row.seq}"]`) : null
  }

  #note(): void {
    const { log } = this
    if (!this.name || !log.ready || !this.list.isConnected) return
    if (!this.#present && !this.keeper.touched) return
    // A message that is still being written has no seq yet.
    const seqOf = (row: HTMLElement) => Math.min(Number(row.dataset.row), log.transcript.seq + 1)
    const rows = this.following ? [] : this.keeper.inView()
    const [first, last] = [rows[0], rows.at(-1)]
    const before = this.#bookmark?.epoch === log.epoch ? this.#bookmark.read : log.head
    const seen = last ? seqOf(last.row) : log.transcript.seq
    this.#bookmark = {
      epoch: log.epoch,
      read: this.#present ? Math.max(before, seen) : before,
      top: first && { seq: seqOf(first.row), below: first.below },
    }
    this.#saving ??= setTimeout(() => this.#save(), SAVE_MS)
  }

  #save(): void {
    if (this.#saving && this.name && this.#bookmark) saveBookmark(this.name, this.#bookmark)
    clearTimeout(this.#saving)
    this.#saving = undefined
  }
}

/** The reader's own words are no news, and nor is the end of a turn whose reply they have read. */
function isNews(row: Row): boolean {
  if (row.type === 'prompt') return !!row.prompt.author
  return row.type === 'end' ? !!row.ended.problem : row.type !== 'unsent' && row.type !== 'decision'
}
