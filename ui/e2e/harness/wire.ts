import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'

export type Wire = Awaited<ReturnType<typeof startWire>>

/** A network between the browser and a loopback door, which a spec can break. Open the app at its `url`. */
export async function startWire(target: string) {
  const { hostname, port } = new URL(target)
  const links = new Set<{ near: Socket; far: Socket; deaf: boolean; silent: boolean; socket: boolean }>()
  let down = false
  let loseReplyTo: RegExp | undefined
  const answers = new Map<string, string>()

  const server = createServer({ noDelay: true }, (near) => {
    if (down) return void near.destroy()
    const far = connect({ host: hostname, port: Number(port), noDelay: true })
    const link = { near, far, deaf: false, silent: false, socket: false }
    const end = () => {
      if (link.silent) return
      near.end()
      far.end()
      links.delete(link)
    }
    links.add(link)
    near.on('data', (data) => {
      const answer = answers.get(data.toString('latin1').split(' ', 2).join(' '))
      if (answer) return void near.write(answer)
      link.socket ||= data.includes('Upgrade: websocket')
      link.deaf ||= !!loseReplyTo?.test(data.toString('latin1'))
      if (!link.silent) far.write(data)
    })
    far.on('data', (data) => {
      if (link.deaf) near.destroy()
      else if (!link.silent) near.write(data)
    })
    for (const side of [near, far]) side.on('close', end).on('error', end)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const cut = () => {
    down = true
    for (const { near, far } of links) [near, far].forEach((side) => side.destroy())
    links.clear()
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Breaks every connection and refuses new ones. */
    cut,
    /** Lets requests that match through, and breaks their connections before the reply. */
    loseReplies: (request: RegExp) => void (loseReplyTo = request),
    /** Leaves the sockets half open, as after a change of network: they carry nothing and never close. */
    silenceSockets: () => links.forEach((link) => (link.silent = link.socket)),
    /** Answers a path in the server's place, as its next version would. */
    answer(path: string, type: string, body: string) {
      const head = `HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\nContent-Length: ${Buffer.byteLength(body)}`
      answers.set(`GET ${path}`, `${head}\r\n\r\n${body}`)
    },
    mend() {
      down = false
      loseReplyTo = undefined
    },
    stop() {
      cut()
      server.close()
    },
  }
}
