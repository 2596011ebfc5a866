import { Failure, refusal } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import { stored, type Stored } from '$lib/storage/stored.svelte'
import { Log } from '../../chat/transcript/log.svelte'
import type { Event } from '../../chat/wire'

type Frame = Schemas['GuestFrame']

/** The machine sends a frame at least every 20 s. */
const SILENCE = 45_000
const LONGEST_WAIT = 15_000

/** A guest's stay in one session: its socket, what has come over it, and the few things that a guest can do. */
export class Visit {
  readonly log = new Log(async ({ before }) => ({
    events: eventsOf(await (await this.fetch(`/guest/events?before=${before}`)).json()),
  }))
  state = $state.raw<Schemas['GuestState']>()
  connected = $state(true)
  ended = $state(false)
  readonly draft: Stored<string>

  #key: Stored<string>
  #socket?: WebSocket
  #timer?: ReturnType<typeof setTimeout>
  #wait = 0

  constructor(private readonly token: string) {
    this.#key = stored(`key:${token.slice(0, 8)}`, '')
    this.draft = stored(`draft:${token.slice(0, 8)}`, '')
    this.ended = !token
    this.#connect()
    document.addEventListener('visibilitychange', () => document.hidden || this.#connect())
  }

  async fetch(path: string, body?: BodyInit) {
    const headers = { Authorization: `Bearer ${this.#secrets}` }
    const response = await fetch(path, { method: body ? 'POST' : 'GET', headers, body }).catch(() => {
      throw new Failure({ code: 'unreachable', detail: 'The session did not answer.', remedy: 'Try again.' })
    })
    if (response.status === 401) this.ended = true
    if (!response.ok) throw refusal(response.status, await response.json().catch(() => undefined))
    return response
  }

  async join(name: string) {
    const { key }: { key: string } = await (await this.fetch('/guest/pair', JSON.stringify({ name }))).json()
    this.#key.value = key
    this.#connect()
  }

  async upload(picture: Blob) {
    const { name }: { name: string } = await (await this.fetch('/guest/uploads', picture)).json()
    return name
  }

  async send(prompt: Schemas['GuestPrompt']) {
    await this.fetch('/guest/prompts', JSON.stringify(prompt))
  }

  get #secrets() {
    return `${this.token}.${this.#key.value}`
  }

  #connect() {
    if (this.#socket) this.#socket.onclose = this.#socket.onmessage = null
    this.#socket?.close()
    if (this.ended) return
    const socket = (this.#socket = new WebSocket(`wss://${location.host}/guest/socket`, ['perch-guest', this.#secrets]))
    this.#connectIn(SILENCE)
    socket.onmessage = ({ data }) => this.#take(JSON.parse(data))
    socket.onclose = () => {
      this.connected = false
      this.#connectIn((this.#wait = Math.min(2 * this.#wait + 500, LONGEST_WAIT)))
      // A refused socket does not say why, but a request does.
      if (!this.ended) this.fetch('/guest/events?before=1').catch(() => {})
    }
  }

  #connectIn(ms: number) {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#connect(), ms)
  }

  #take(frame: Frame) {
    this.connected = true
    this.#wait = 0
    this.#connectIn(SILENCE)
    if (frame.reset) this.log.reset({ epoch: '', events: eventsOf(frame) })
    else this.log.append(eventsOf(frame))
    for (const delta of frame.deltas ?? []) this.log.delta(delta)
    if (frame.state) this.state = frame.state
    if (frame.ended) this.ended = true
  }
}

/** A link that begins in the middle of a turn has no more of it to load, so that turn gets an empty beginning. */
function eventsOf({ events = [] }: Frame): Event[] {
  const [mark] = events
  if (!mark || (mark.kind as string) !== 'start' || !mark.turn) return events
  return [{ ...mark, kind: 'turn_started', data: { prompt: { id: '', text: '' } } }, ...events.slice(1)]
}
