import { local } from '../storage/local'
import { Machine } from './machine.svelte'

export interface Peer {
  /** Its stable node id. */
  key: string
  name: string
  url: string
}

interface Fleet {
  selfId?: string
  peers: Peer[]
}

/** The machines that the app talks to. They are remembered, so the app works while the one that served it is off. */
class Machines {
  /** The machine that served the app. */
  readonly self = new Machine('local', location.origin, location.hostname.split('.')[0]!)
  all = $state.raw([this.self])
  #selfId = $state<string>()

  get several() {
    return this.all.length > 1
  }

  /** Finds a machine by its key or its stable node id. */
  get(key: string) {
    return key === this.#selfId ? this.self : this.all.find((machine) => machine.key === key)
  }

  start() {
    this.self.start()
    const fleet = local.get<Fleet>('fleet')
    if (fleet) this.setPeers(fleet.peers, fleet.selfId)

    const wake = () => this.all.forEach((machine) => machine.wake())
    addEventListener('online', wake)
    addEventListener('offline', wake)
    addEventListener('pageshow', (event) => event.persisted && wake())
    addEventListener('storage', () => this.all.forEach((machine) => machine.outbox.reload()))
    document.addEventListener('visibilitychange', () => {
      if (document.hidden) this.all.forEach((machine) => machine.sessions.save())
      else wake()
    })
  }

  /** Replaces the other machines. `selfId` is the stable node id of the one that served the app. */
  setPeers(peers: Peer[], selfId = this.#selfId) {
    const next = peers.map(({ key, name, url }) => {
      const origin = url.replace(/\/$/, '')
      const known = this.all.find((machine) => machine.key === key && machine.url === origin)
      const machine = known ?? new Machine(key, origin, name)
      machine.name = name
      if (!known) machine.start()
      return machine
    })
    for (const machine of this.all) if (machine !== this.self && !next.includes(machine)) machine.stop()
    this.all = [this.self, ...next]
    this.#selfId = selfId
    local.set('fleet', { selfId, peers } satisfies Fleet)
  }
}

export const machines = new Machines()
