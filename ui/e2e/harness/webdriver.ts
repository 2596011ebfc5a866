import { expect } from '@playwright/test'
import { execFileSync, spawn, type ChildProcess, type SpawnOptions } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { createServer, type AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Sends a command of the WebDriver standard, by its path under the session. */
export type Command = <T = unknown>(method: 'GET' | 'POST' | 'DELETE', path: string, body?: object) => Promise<T>

// Without this the browser's toolbar is wider than a phone.
const narrowToolbar = 'button, entry, toolbar { min-width: 0; padding: 0; margin: 0 }'

async function freePort() {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

function commandsAt(url: string): Command {
  return async (method, path, body = {}) => {
    const sent = method === 'POST' ? JSON.stringify(body) : undefined
    const response = await fetch(url + path, { method, body: sent, signal: AbortSignal.timeout(60_000) })
    const { value } = await response.json()
    if (!response.ok) throw new Error(`WebKit: ${value.error} ${value.message}`)
    return value
  }
}

/** Starts WebKitGTK's own browser on a display of its own, with a scratch HOME. */
export async function startDriver() {
  if (!process.env.PERCH_TEST_ISOLATION) throw new Error('The specs must run isolated: use `npm run e2e`.')
  try {
    execFileSync('sh', ['-c', 'command -v Xvfb && command -v WebKitWebDriver'])
  } catch {
    throw new Error('WebKit is not installed. Run `apt-get install webkit2gtk-driver xvfb`.')
  }
  const home = fs.mkdtempSync(join(tmpdir(), 'webkit'))
  fs.mkdirSync(join(home, '.config/gtk-3.0'), { recursive: true })
  fs.writeFileSync(join(home, '.config/gtk-3.0/gtk.css'), narrowToolbar)

  const children: ChildProcess[] = []
  function start(name: string, args: string[], options: SpawnOptions) {
    children.unshift(spawn(name, args, { detached: true, ...options }))
    return children[0]!
  }
  // Each leads a process group, and the driver's holds the browser.
  const running = () => children.filter((child) => child.exitCode === null && !child.signalCode)
  const kill = () => running().forEach((child) => process.kill(-child.pid!))
  process.once('exit', kill)
  async function stop() {
    const exits = running().map((child) => once(child, 'exit'))
    kill()
    process.off('exit', kill)
    await Promise.all(exits)
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  }

  try {
    const screen = ['-displayfd', '1', '-screen', '0', '1280x1024x24', '-nolisten', 'tcp', '-nolisten', 'unix']
    const output = start('Xvfb', screen, { stdio: ['ignore', 'pipe', 'ignore'] }).stdout!
    const [display] = await once(output, 'data', { signal: AbortSignal.timeout(60_000) })
    const port = await freePort()
    const env = { ...process.env, HOME: home, DISPLAY: `:${parseInt(display)}`, NO_AT_BRIDGE: '1' }
    start('WebKitWebDriver', [`--port=${port}`], { env, stdio: 'ignore' })

    const driver = commandsAt(`http://127.0.0.1:${port}`)
    await expect(() => driver('GET', '/status')).toPass({ intervals: [50], timeout: 60_000 })
    const { sessionId } = await driver<{ sessionId: string }>('POST', '/session', { capabilities: {} })
    return { command: commandsAt(`http://127.0.0.1:${port}/session/${sessionId}`), stop }
  } catch (error) {
    await stop()
    throw error
  }
}
