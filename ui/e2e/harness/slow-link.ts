import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'

const packetSize = 1400

/**
 * A mobile network in front of a proxy. It slows bytes, not requests, so TLS, sockets and the service worker all pay;
 * the proxy's CONNECT stands for the round trip of a TCP handshake.
 */
export async function slowLink(target: string, roundTripMs: number, bitsPerSecond: number) {
  const { hostname, port } = new URL(target)
  const sockets = new Set<Socket>()

  function direction() {
    const queue: { due: number; deliver: () => void }[] = []
    let freeAt = 0
    const drain = () => {
      while (queue[0] && queue[0].due <= performance.now()) queue.shift()!.deliver()
      if (queue[0]) setTimeout(drain, queue[0].due - performance.now())
    }
    const send = (size: number, deliver: () => void) => {
      freeAt = Math.max(freeAt, performance.now()) + (size * 8000) / bitsPerSecond
      if (queue.push({ due: freeAt + roundTripMs / 2, deliver }) === 1) drain()
    }
    return {
      bytes: 0,
      carry(from: Socket, to: Socket) {
        sockets.add(from)
        from.on('data', (data) => {
          this.bytes += data.length
          for (let at = 0; at < data.length; at += packetSize) {
            const packet = data.subarray(at, at + packetSize)
            send(packet.length, () => to.writable && to.write(packet))
          }
        })
        from.on('close', () => send(0, () => to.end())).on('error', () => to.destroy())
      },
    }
  }

  const [up, down] = [direction(), direction()]
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: hostname, port: Number(port), noDelay: true })
    up.carry(near, far)
    down.carry(far, near)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received: () => down.bytes,
    /** Ends every connection, as closing the app does. */
    hangUp: () => sockets.forEach((socket) => socket.destroy()),
    stop() {
      this.hangUp()
      server.close()
    },
  }
}
