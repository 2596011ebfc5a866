import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Link } from './link'

class Socket {
  onopen?: () => void
  onclose?: () => void
  onmessage?: (event: { data: string }) => void
  sent: string[] = []
  send = (data: string) => this.sent.push(JSON.parse(data).type)
  close() {}
  receive(frame: object) {
    this.onmessage?.({ data: JSON.stringify(frame) })
  }
}

let sockets: Socket[]
let link: Link

beforeEach(() => {
  vi.useFakeTimers()
  sockets = []
  const connect = () => sockets[sockets.push(new Socket()) - 1] as unknown as WebSocket
  link = new Link({ connect, opened() {}, received() {}, lost() {} })
  link.start()
  sockets[0]!.onopen!()
  sockets[0]!.receive({ type: 'hello', heartbeat_ms: 10_000 })
})

afterEach(() => vi.useRealTimers())

test('a link that answers its probe is kept', () => {
  link.wake()
  vi.advanceTimersByTime(400)
  expect(sockets[0]!.sent).toEqual(['ping'])
  sockets[0]!.receive({ type: 'heartbeat' })
  vi.advanceTimersByTime(20_000)
  expect(sockets).toHaveLength(1)
})

test('a frame from before the page froze does not vouch for the link', () => {
  link.wake()
  sockets[0]!.receive({ type: 'heartbeat' })
  vi.advanceTimersByTime(1000)
  expect(sockets).toHaveLength(2)
})

test('waking again does not put off the verdict', () => {
  for (let i = 0; i < 3; i++) {
    link.wake()
    vi.advanceTimersByTime(300)
  }
  expect(sockets).toHaveLength(2)
})

test('a silent link is replaced unprompted', () => {
  vi.advanceTimersByTime(26_000)
  expect(sockets).toHaveLength(2)
})

test('a dead machine is tried less and less often, and at once on a wake', () => {
  for (let elapsed = 0; elapsed < 60_000; elapsed += 50) {
    sockets.at(-1)!.onclose?.()
    vi.advanceTimersByTime(50)
  }
  const attempts = sockets.length
  expect(attempts).toBeGreaterThan(10)
  expect(attempts).toBeLessThan(25)
  link.wake()
  expect(sockets).toHaveLength(attempts + 1)
})
