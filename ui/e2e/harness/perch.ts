import { expect, type Page } from '@playwright/test'
import { spawn, spawnSync, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import createClient from 'openapi-fetch'
import type { paths } from '../../src/lib/api/schema'
import type { Schemas, Session } from '../../src/lib/api/types'
import { program } from './programs.ts'

export interface PerchOptions {
  /** No agent is found unless this names one, as `model.env` and `fakeClaude()` do. */
  env?: Record<string, string>
  args?: string[]
  /** Another build of perch. */
  binary?: string
  /** Whom it runs as, in a user namespace if need be. */
  user?: 'ordinary' | 'root'
}

/** The environment for the stand-in agent. Its main.go lists the steps that a prompt may hold. */
export function fakeClaude() {
  return { CLAUDE_BIN: program('agents/agenttest/fake/cmd/fake-claude') }
}

/** Gives a reply's data, and fails the test on a refusal. */
export async function ok<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>) {
  const { data, error, response } = await request
  if (!response.ok) throw new Error(`${response.url}: ${response.status} ${JSON.stringify(error)}`)
  return data as T
}

const read = (path: string) => (fs.existsSync(path) ? fs.readFileSync(path, 'utf8').trim() : '')

let portsGiven = 0
/** This worker's next port. It is below those that the kernel hands out, so no socket gets it during a restart. */
const steadyPort = () => String(20_000 + Number(process.env.TEST_PARALLEL_INDEX ?? 0) * 1000 + (portsGiven++ % 1000))

/** The real binary, with a scratch data folder and HOME. */
export class Perch {
  readonly #root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'perch')))
  readonly home = join(this.#root, 'home')
  readonly data = join(this.#root, 'data')
  /** The loopback door. It outlasts restarts. */
  url = ''
  /** Calls the loopback door with the token. */
  api = createClient<paths>()
  readonly #port = steadyPort()
  #process?: ChildProcess
  #holding = false
  #projects = 0

  constructor(readonly options: PerchOptions = {}) {
    fs.mkdirSync(this.home)
  }

  get output() {
    return read(join(this.#root, 'output'))
  }

  async start() {
    const absent = join(this.home, 'not-installed')
    const env = {
      ...process.env,
      ...{ HOME: this.home, PERCH_DATA: this.data, PERCH_LOCAL_PORT: this.#port },
      ...{ PERCH_HOSTNAME: 'studio', FAKE_CLAUDE_HOME: this.home },
      ...{ CLAUDE_BIN: absent, OPENCODE_BIN: absent, CODEX_BIN: absent },
      ...this.options.env,
    }
    const output = fs.openSync(join(this.#root, 'output'), 'a')
    fs.rmSync(join(this.data, 'local-url'), { force: true })
    const { user, binary = program('cmd/perch'), args = [] } = this.options
    const id = user === 'root' ? 0 : 1000
    const as =
      user && (user === 'root') !== (process.getuid?.() === 0)
        ? ['unshare', `--map-user=${id}`, `--map-group=${id}`]
        : []
    const [command, ...words] = [...as, binary, 'serve', ...args]
    const child = spawn(command!, words, {
      cwd: this.home,
      env,
      stdio: ['ignore', output, output],
    })
    fs.closeSync(output)
    this.#process = child

    const url = () => read(join(this.data, 'local-url'))
    await expect.poll(() => child.exitCode !== null || url() !== '', { intervals: [25], timeout: 60_000 }).toBe(true)
    if (child.exitCode !== null) throw new Error(`perch serve exited:\n${this.output}`)
    this.url = url()
    const headers = { Authorization: `Bearer ${read(join(this.data, 'local-token'))}` }
    this.api = createClient<paths>({ baseUrl: this.url, headers })
    await expect(() => ok(this.api.GET('/api/v1/settings'))).toPass({ intervals: [25], timeout: 60_000 })
    return this
  }

  /** SIGINT ends its agents too; SIGTERM and SIGKILL leave them held. */
  async stop(signal: NodeJS.Signals = 'SIGINT') {
    const child = this.#process
    if (!child || child.exitCode !== null || child.signalCode) return
    child.kill(signal)
    await once(child, 'exit')
    this.#process = undefined
    this.#holding = signal !== 'SIGINT'
  }

  /** Ends it as a loss of power does: the server first, and then its agents. */
  async die() {
    const found = spawnSync('pgrep', ['-f', ` hold .*${this.data}/runs/`], { encoding: 'utf8' })
    await this.stop('SIGKILL')
    for (const pid of found.stdout.split('\n').filter(Boolean)) {
      spawnSync('pkill', ['-9', '-P', pid])
      spawnSync('kill', ['-9', pid])
    }
  }

  async dispose() {
    if (!this.#process && this.#holding) await this.start()
    await this.stop()
    fs.rmSync(this.#root, { recursive: true, force: true, maxRetries: 5 })
  }

  /** An address that signs a browser in once, as that of `perch open` does. */
  async signInURL(path = '/', origin = this.url) {
    const { url } = await ok(this.api.POST('/api/v1/local/code'))
    return origin + path + new URL(url).hash
  }

  /** Signs the page in, at a path of the app. */
  async open(page: Page, path = '/', origin = this.url) {
    await page.goto(await this.signInURL(path, origin))
    await page.getByRole('main').waitFor()
  }

  /** Makes a folder under HOME, with files by their relative paths. */
  project(name = `project-${++this.#projects}`, files: Record<string, string | Buffer> = {}) {
    const dir = join(this.home, name)
    fs.mkdirSync(dir, { recursive: true })
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(dir, file)), { recursive: true })
      fs.writeFileSync(join(dir, file), content)
    }
    return dir
  }

  /** Creates a session, by default in a new folder. `path` is its place in the app. */
  async session({ dir = this.project(), ...rest }: Partial<Schemas['NewSession']> = {}) {
    const { session } = await ok(this.api.POST('/api/v1/sessions', { body: { dir, ...rest } }))
    return { id: session.id, dir, path: `/app/m/local/s/${session.id}` }
  }

  prompt(id: string, text: string) {
    return ok(this.api.POST('/api/v1/sessions/{id}/prompts', { params: { path: { id } }, body: { text } }))
  }

  change(id: string, body: Schemas['Changes']) {
    return ok(this.api.PATCH('/api/v1/sessions/{id}', { params: { path: { id } }, body }))
  }

  state(id: string) {
    return ok(this.api.GET('/api/v1/sessions/{id}', { params: { path: { id } } }))
  }

  /** Waits for a state of a session. */
  async until(id: string, holds: (session: Session) => unknown, timeout = 60_000) {
    await expect.poll(async () => !!holds(await this.state(id)), { intervals: [50], timeout }).toBe(true)
    return this.state(id)
  }
}
