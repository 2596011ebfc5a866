import createClient, { type Client } from 'openapi-fetch'
import { call, Failure, refusal, unreachable } from '../api/client'
import type { paths } from '../api/schema'
import { send } from '../api/transport'
import type { Agent, Attachment, Problem, Schemas, ServerFrame } from '../api/types'
import { Courier } from './courier'
import { Feeds, type Cursor, type Follower } from './feeds'
import { Link } from './link'
import { findOrphans, rescueDraft } from './orphans'
import { Outbox } from './outbox.svelte'
import { Resource } from './resource.svelte'
import { Sessions } from './sessions.svelte'
import { Topics } from './topics'

// A link that is back within this time is not worth a word.
const graceTime = 1500

/** One perch server: its API, its socket and what is known of it. Nothing here waits on another machine. */
export class Machine {
  name = $state('')
  version = $state('')
  online = $state(false)
  /** The link has been down long enough to say so. */
  offline = $state(false)
  /** Why the machine turns this device away. */
  refusal = $state.raw<Problem>()
  /** Opens the loopback door. */
  token?: string

  readonly api: Client<paths>
  readonly sessions: Sessions
  readonly outbox: Outbox
  readonly courier = new Courier(this)
  readonly info: Resource<Schemas['Machine']>
  readonly agents: Resource<Agent[]>
  /** Its home folder. */
  readonly home: Resource<string>
  readonly settings: Resource<Schemas['Settings']>

  #link = new Link({
    connect: () => {
      const protocols = this.token ? ['perch', `bearer.${this.token}`] : ['perch']
      return new WebSocket(this.url.replace(/^http/, 'ws') + '/api/v1/socket', protocols)
    },
    opened: () => this.#opened(),
    received: (frame) => this.#received(frame),
    lost: (opened) => this.#lost(opened),
  })
  #feeds = new Feeds((frame) => this.#link.send(frame))
  #topics = new Topics()
  #visible: string[] = []
  #grace?: ReturnType<typeof setTimeout>
  #diagnosing = false

  /** `key` names it in URLs and storage. `url` is its origin. */
  constructor(
    readonly key: string,
    readonly url: string,
    name: string,
  ) {
    this.name = name
    this.api = createClient<paths>({ baseUrl: url, fetch: (request) => this.#send(request) })
    this.sessions = new Sessions(key, (id) => rescueDraft(this, id))
    this.outbox = new Outbox(`outbox:${key}:`, this.courier, () => this.online)
    this.info = this.resource('machine', () => call(this.api.GET('/api/v1/machine')), { keep: true })
    this.settings = this.resource('settings', () => call(this.api.GET('/api/v1/settings')), { keep: true })
    this.home = this.resource('home', async () => (await call(this.api.GET('/api/v1/folders'))).path, { keep: true })
    this.agents = this.resource('agents', async () => (await call(this.api.GET('/api/v1/agents'))).agents, {
      keep: true,
    })
  }

  get epoch() {
    return this.sessions.epoch
  }

  session(id: string) {
    return this.sessions.byId.get(id)
  }

  start() {
    void this.sessions.restore(() => call(this.api.GET('/api/v1/sessions', { params: { query: { limit: 30 } } })))
    this.#link.start()
    this.#lost(true)
  }

  stop() {
    this.#link.stop()
    this.online = false
  }

  /** Checks the link at once, and replaces it if it is dead. */
  wake() {
    this.#link.wake()
  }

  /** Follows a session's events across reconnects, until the returned function is called. */
  follow(id: string, follower: Follower, from?: Cursor) {
    return this.#feeds.follow(id, follower, from)
  }

  /** Says which sessions are on the screen, so that they cause no notification. */
  show(sessions: string[]) {
    if (sessions.length + this.#visible.length > 0) this.#link.send({ type: 'visible', sessions })
    this.#visible = sessions
  }

  /** Calls `run` when a topic changes and after each connect, until the returned function is called. */
  onChanged(topic: string, run: () => void) {
    return this.#topics.on(topic, run)
  }

  /** A reactive value that follows a topic. With `keep`, its last value is there offline. */
  resource<T>(topic: string, load: () => Promise<T>, { keep = false } = {}) {
    return new Resource(load, (refresh) => this.onChanged(topic, refresh), keep ? `${topic}:${this.key}` : undefined)
  }

  /** Fetches a path as this device, or throws a Failure. An <img> cannot send the loopback token by itself. */
  async fetch(path: string, init?: RequestInit) {
    const response = await this.#send(new Request(this.url + path, init)).catch(() => Promise.reject(unreachable()))
    if (!response.ok) throw refusal(response.status, await response.json().catch(() => undefined))
    return response
  }

  async blob(path: string) {
    return (await this.fetch(path)).blob()
  }

  /** The caller revokes the URL. */
  async objectURL(path: string) {
    return URL.createObjectURL(await this.blob(path))
  }

  async blobText(session: string, blob: string) {
    return (await this.fetch(`/api/v1/sessions/${session}/blobs/${blob}`)).text()
  }

  async upload(session: string, body: Blob, name: string): Promise<Attachment> {
    const path = `/api/v1/sessions/${session}/uploads?name=${encodeURIComponent(name)}`
    return (
      await this.fetch(path, { method: 'POST', body, headers: { 'Content-Type': 'application/octet-stream' } })
    ).json()
  }

  createSession(body: Schemas['NewSession'], key: string) {
    return call(this.api.POST('/api/v1/sessions', { body, headers: { 'Idempotency-Key': key } }))
  }

  async #send(request: Request) {
    const response = await send(request, this.token)
    if (response.ok && request.method !== 'GET' && request.url.startsWith(this.url + '/api/v1/sessions')) {
      const reply = await response.clone().text()
      const session = reply.startsWith('{') && JSON.parse(reply).session
      if (session?.seq) this.sessions.put(session)
    }
    return response
  }

  #opened() {
    this.#link.send({ type: 'list', ...this.sessions.cursor })
    this.#feeds.reopen()
    this.show(this.#visible)
  }

  #received(frame: ServerFrame) {
    switch (frame.type) {
      case 'hello':
        clearTimeout(this.#grace)
        this.#grace = this.refusal = undefined
        this.sessions.enter(frame.epoch)
        this.version = frame.version
        this.online = true
        this.offline = false
        this.#topics.announce()
        return this.outbox.flush()
      case 'sessions':
        this.sessions.update(frame, (id) => !!this.#feeds.follower(id))
        if (frame.reset) void findOrphans(this)
        return
      case 'events':
        if (frame.state) this.sessions.put(frame.state)
        return this.#feeds.deliver(frame, this.epoch)
      case 'delta':
        return this.#feeds.follower(frame.session)?.delta(frame)
      case 'output':
        return this.#feeds.follower(frame.session)?.output?.(frame)
      case 'changed':
        return this.#topics.announce(frame.topic)
      case 'heartbeat':
        this.sessions.confirm()
        return this.show(this.#visible)
      case 'error':
        if (!frame.session) return
        this.#feeds.follower(frame.session)?.error?.(frame.problem)
        if (frame.problem.code === 'not_found') this.sessions.remove(frame.session)
    }
  }

  #lost(opened: boolean) {
    this.online = false
    this.#grace ??= setTimeout(() => (this.offline = true), graceTime)
    if (opened) return
    this.offline ||= !this.version
    void this.#diagnose()
  }

  // A browser does not say why a socket was refused, but a plain request does.
  async #diagnose() {
    if (this.#diagnosing) return
    this.#diagnosing = true
    const error = await this.fetch('/api/v1/settings').catch((error: unknown) => error)
    const refused = error instanceof Failure && [401, 403].includes(error.status)
    this.refusal = refused && !this.online ? error.problem : undefined
    this.#diagnosing = false
  }
}
