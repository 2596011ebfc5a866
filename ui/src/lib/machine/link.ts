import type { ClientFrame, ServerFrame } from '../api/types'

export interface LinkOwner {
  connect(): WebSocket
  opened(): void
  received(frame: ServerFrame): void
  /** `opened` is false when the attempt never got through. */
  lost(opened: boolean): void
}

const connectLimit = 8000
const longestBackoff = 8000
// Frames that arrived while the page was frozen are delivered first, and prove nothing about the link.
const drainTime = 50
const probeLimit = 700

/** Keeps one socket open. It trusts frames, never the socket's own state: a dead link may look open for minutes. */
export class Link {
  #socket?: WebSocket
  #open = false
  #probing = false
  #failures = 0
  #silenceLimit = 25_000
  #deadline?: ReturnType<typeof setTimeout>
  #probe?: ReturnType<typeof setTimeout>

  constructor(private owner: LinkOwner) {}

  start() {
    this.stop()
    const socket = (this.#socket = this.owner.connect())
    this.#within(connectLimit, () => this.#retry())
    socket.onopen = () => {
      this.#open = true
      this.owner.opened()
    }
    socket.onclose = () => this.#retry()
    const whole = deltaExpander()
    socket.onmessage = ({ data }) => {
      const frame = whole(JSON.parse(data))
      if (frame.type === 'hello') this.#silenceLimit = frame.heartbeat_ms * 2.5
      else this.#failures = 0
      this.#probing = false
      this.#within(this.#silenceLimit, () => this.#retry())
      this.owner.received(frame)
    }
  }

  stop() {
    clearTimeout(this.#deadline)
    clearTimeout(this.#probe)
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onclose = this.#socket.onmessage = null
      this.#socket.close()
    }
    this.#socket = undefined
    this.#open = this.#probing = false
  }

  /** Drops the frame while the link is down: the owner states all that it wants when it opens. */
  send(frame: ClientFrame) {
    if (this.#open) this.#socket?.send(JSON.stringify(frame))
  }

  /** Makes sure of the link now, as when the app comes to the foreground. */
  wake() {
    this.#failures = 0
    if (!this.#open) return this.start()
    if (this.#probing) return
    clearTimeout(this.#probe)
    this.#probe = setTimeout(() => {
      this.#probing = true
      this.send({ type: 'ping' })
      this.#within(probeLimit, () => {
        this.start()
        this.owner.lost(true)
      })
    }, drainTime)
  }

  #retry() {
    const opened = this.#open
    this.stop()
    const backoff = Math.min(200 * 2 ** this.#failures++, longestBackoff)
    this.#within(backoff * (0.5 + Math.random() / 2), () => this.start())
    this.owner.lost(opened)
  }

  #within(ms: number, otherwise: () => void) {
    clearTimeout(this.#deadline)
    this.#deadline = setTimeout(otherwise, ms)
  }
}

/** Gives a bare string the place after the socket's last delta. */
function deltaExpander() {
  const utf8 = new TextEncoder()
  let last: Extract<ServerFrame, { type: 'delta' }>
  return (sent: ServerFrame | string): ServerFrame => {
    const frame =
      typeof sent === 'string' ? { ...last, offset: last.offset + utf8.encode(last.text).length, text: sent } : sent
    if (frame.type === 'delta') last = frame
    return frame
  }
}
