import type { ClientFrame, DeltaFrame, EventsFrame, Problem, Schemas } from '../api/types'

export interface Follower {
  events(frame: EventsFrame): void
  delta(frame: DeltaFrame): void
  output?(frame: Schemas['OutputFrame']): void
  /** The link is new: discard open messages, which come again from offset 0. */
  restart?(): void
  error?(problem: Problem): void
}

export interface Cursor {
  epoch: string
  after: number
}

interface Feed {
  follower: Follower
  cursor?: Cursor
}

/** The sessions that are open on a socket, each with its place in the log. A session has one follower at a time. */
export class Feeds {
  #feeds = new Map<string, Feed>()

  constructor(private send: (frame: ClientFrame) => void) {}

  follow(session: string, follower: Follower, cursor?: Cursor) {
    const feed = { follower, cursor }
    this.#feeds.set(session, feed)
    this.send({ type: 'open', session, compact: true, ...cursor })
    return () => {
      if (this.#feeds.get(session) !== feed) return
      this.#feeds.delete(session)
      this.send({ type: 'close', session })
    }
  }

  follower(session: string) {
    return this.#feeds.get(session)?.follower
  }

  reopen() {
    for (const [session, { follower, cursor }] of this.#feeds) {
      follower.restart?.()
      this.send({ type: 'open', session, compact: true, ...cursor })
    }
  }

  /** Passes on only what extends the follower's transcript: frames for an earlier follower may still be on their way. */
  deliver(frame: EventsFrame, epoch: string) {
    const feed = this.#feeds.get(frame.session)
    if (!feed) return
    const { cursor } = feed
    let events = frame.events ?? []
    if (!frame.reset) {
      if (cursor?.epoch !== epoch) return
      events = events.filter((event) => event.seq > cursor.after)
      if (events[0] && events[0].seq !== cursor.after + 1) return
    }
    feed.cursor = { epoch, after: events.at(-1)?.seq ?? (frame.reset ? (frame.state?.seq ?? 0) : cursor!.after) }
    feed.follower.events({ ...frame, events })
  }
}
