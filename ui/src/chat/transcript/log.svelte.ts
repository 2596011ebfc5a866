import type { Schemas } from '$lib/api/types'
import type { Event } from '../wire'
import { emptyTranscript, reduce } from './reducer'

type Page = Pick<Schemas['Page'], 'events'>

/** The last events of a session, as they are kept for opening it offline. */
export interface Tail {
  epoch: string
  events: Event[]
}

/** A message that is still being written. */
export interface OpenMessage {
  item: string
  thinking: boolean
  text: string
}

/** How many events stay when a long-followed session is trimmed, and how many are kept for offline. */
const KEPT = 300

/**
 * The part of a session's log that is on screen. It is one run of events: normally the run that ends at the present,
 * and after a jump an earlier one, which grows page by page until it meets the present.
 */
export class Log {
  transcript = $state(emptyTranscript())
  open = $state<OpenMessage[]>([])
  /** The end of what each running command has printed, by call. */
  outputs = $state<Record<string, string>>({})
  ready = $state(false)
  /** It has all that the machine has: it is no copy from last time, and the link has held since. */
  current = $state(false)
  hasOlder = $state(false)
  hasNewer = $state(false)
  /** While the reader is at the end, old turns may be dropped. */
  following = true

  #epoch = ''
  #present: Event[] = []
  #past: Event[] = []
  #trimAt = 4 * KEPT

  constructor(
    private readonly fetchPage: (query: { before?: number; after?: number; epoch: string }) => Promise<Page>,
    private readonly drawn?: (kind: string) => boolean,
  ) {}

  get epoch(): string {
    return this.#epoch
  }

  /** The seq of the session's last event, also after a jump. */
  get head(): number {
    return this.#present.at(-1)?.seq ?? 0
  }

  get tail(): Tail {
    return { epoch: this.#epoch, events: this.#present.slice(-KEPT) }
  }

  /** Takes a session's last events. What is on screen stays if they carry on from it. */
  reset({ epoch, events }: Tail): void {
    if (this.ready && epoch === this.#epoch && (events[0]?.seq ?? 0) <= this.head + 1) return this.append(events)
    this.#epoch = epoch
    this.#present = [...events]
    this.#past = []
    this.open = []
    this.outputs = {}
    this.#rebuild()
    this.ready = true
  }

  append(events: Event[]): void {
    for (const event of events) {
      if (event.seq <= this.head) continue
      this.#present.push(event)
      if (!this.hasNewer) reduce(this.transcript, event, this.drawn)
      if (event.kind === 'turn_ended') this.open = []
      if (event.kind === 'turn_ended') this.outputs = {}
      if (event.kind === 'tool_finished') delete this.outputs[event.data.id]
      if (event.kind === 'message') this.open = this.open.filter(({ item }) => item !== event.data.item)
    }
    if (this.following && !this.hasNewer && this.#present.length > this.#trimAt) this.#trim()
  }

  /** Takes a piece of an open message. Its text outlasts a lost connection, until offset 0 starts it afresh. */
  delta({
    item,
    thinking = false,
    offset,
    text,
  }: Pick<Schemas['DeltaFrame'], 'item' | 'thinking' | 'offset' | 'text'>) {
    const message = this.open.find((open) => open.item === item)
    if (message) message.text = offset ? message.text + text : text
    else if (!offset && !this.transcript.items[item]) this.open.push({ item, thinking, text })
  }

  /** Takes the end of what a running command has printed. */
  output({ call, text }: Pick<Schemas['OutputFrame'], 'call' | 'text'>): void {
    if (!this.transcript.results[call]) this.outputs[call] = text
  }

  /** Loads one older page, or as many as it takes to hold all of a turn. */
  async older(turn = Infinity): Promise<void> {
    const first = this.#shown[0]
    if (!first || !this.hasOlder) return
    const pages: Event[][] = []
    let start: Event | undefined = first
    do {
      const { events }: Page = await this.fetchPage({ before: start.seq, epoch: this.#epoch })
      if (this.#shown[0] !== first) return
      pages.push(events)
      start = events[0]
    } while (start && start.seq > 1 && start.turn >= turn)
    const events = [...pages.reverse().flat(), ...this.#shown]
    if (this.hasNewer) this.#past = events
    else this.#present = events
    this.#rebuild()
  }

  async newer(): Promise<void> {
    const last = this.#past.at(-1)
    if (!last) return
    const page = await this.fetchPage({ after: last.seq, epoch: this.#epoch })
    if (this.#past.at(-1) !== last) return
    this.#past.push(...page.events)
    this.#rebuild()
  }

  /** Loads the events around a seq, however far back it is, without those that follow them. */
  async reveal(seq: number): Promise<void> {
    if (seq >= (this.#shown[0]?.seq ?? 0) && seq <= this.transcript.seq) return
    if (seq >= (this.#present[0]?.seq ?? 0)) return this.latest()
    const epoch = this.#epoch
    const page = await this.fetchPage({ after: seq - 1, epoch })
    if (epoch !== this.#epoch) return
    this.#past = page.events.slice(0, KEPT)
    this.#rebuild()
  }

  /** Returns to the present after a jump. */
  latest(): void {
    if (!this.hasNewer) return
    this.#past = []
    this.#rebuild()
  }

  get #shown(): Event[] {
    return this.#past.length ? this.#past : this.#present
  }

  /** Drops the oldest turns, each one whole. */
  #trim(): void {
    const start = this.#present.slice(0, -KEPT).findLastIndex((event) => event.kind === 'turn_started')
    if (start > 0) {
      this.#present = this.#present.slice(start)
      this.#rebuild()
    }
    this.#trimAt = Math.max(4 * KEPT, 2 * this.#present.length)
  }

  #rebuild(): void {
    const from = this.#present[0]?.seq ?? 0
    if ((this.#past.at(-1)?.seq ?? -Infinity) >= from - 1) {
      this.#present = [...this.#past.filter((event) => event.seq < from), ...this.#present]
      this.#past = []
    }
    this.transcript = this.#shown.reduce((t, event) => reduce(t, event, this.drawn), emptyTranscript())
    if (this.#past.length)
      this.transcript.rewound.push(...this.#present.flatMap((e) => (e.kind === 'rewound' ? e.data : [])))
    this.hasOlder = (this.#shown[0]?.seq ?? 1) > 1
    this.hasNewer = this.#past.length > 0
  }
}
