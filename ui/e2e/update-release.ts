import { execFileSync } from 'node:child_process'
import { createHash, generateKeyPairSync, sign } from 'node:crypto'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { repository } from './harness/programs.ts'

const archiveName = `perch-${process.platform}-${process.arch.replace('x64', 'amd64')}.tar.gz`

/** A channel on loopback, signed in minisign's format. A download stops half way until `finish` is called. */
export async function startChannel() {
  const dir = fs.mkdtempSync(join(tmpdir(), 'channel'))
  const { publicKey, privateKey } = generateKeyPairSync('ed25519')
  const prefix = Buffer.from('Ed' + 'key-id-1')
  const key = Buffer.concat([prefix, publicKey.export({ type: 'spki', format: 'der' }).subarray(-32)])
  const files = new Map<string, Buffer>()
  let finish = () => {}

  const server = createServer((request, response) => {
    const file = files.get(request.url!.slice(1))
    if (!file) return void response.writeHead(404).end()
    response.setHeader('Content-Length', file.length)
    if (!request.url!.endsWith('.tar.gz')) return void response.end(file)
    response.write(file.subarray(0, file.length >> 1))
    finish = () => response.end(file.subarray(file.length >> 1))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  return {
    finish: () => finish(),

    /** Links a perch that follows this channel, and gives its path. */
    build(version: string) {
      const path = join(dir, version)
      const stamps = `-s -w -X main.version=${version} -X main.releaseURL=${url} -X main.releaseKey=${key.toString('base64')}`
      execFileSync('go', ['build', `-ldflags=${stamps}`, '-o', path, './cmd/perch'], { cwd: repository })
      return path
    },

    publish(version: string, binary: string | Buffer) {
      fs.writeFileSync(join(dir, 'perch'), binary, { mode: 0o755 })
      const archive = execFileSync('tar', ['-czf', '-', '-C', dir, 'perch'], { maxBuffer: 1 << 28 })
      const checksums = Buffer.from(`${createHash('sha256').update(archive).digest('hex')}  ${archiveName}\n`)
      const label = `perch ${version} stable`
      const signature = sign(null, checksums, privateKey)
      const lines = [
        'untrusted comment: a release for a test',
        Buffer.concat([prefix, signature]).toString('base64'),
        `trusted comment: ${label}`,
        sign(null, Buffer.concat([signature, Buffer.from(label)]), privateKey).toString('base64'),
      ]
      files.set(archiveName, archive).set('checksums.txt', checksums)
      files.set('checksums.txt.minisig', Buffer.from(lines.join('\n') + '\n'))
    },

    stop() {
      server.close().closeAllConnections()
      fs.rmSync(dir, { recursive: true, force: true })
    },
  }
}
