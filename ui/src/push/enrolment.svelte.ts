import { call, Failure, newKey, problemOf } from '$lib/api/client'
import type { Problem, Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { machines } from '$lib/machine/machines.svelte'
import { stored } from '$lib/storage/stored.svelte'
import { deviceName, newKeyPair, subscribe, unsubscribe } from './browser'
import { markRemoved } from './removals'

interface Identity {
  /** The same on every machine. A removed one is never used again. */
  id: string
  vapid: Schemas['KeyPair']
  /** The machines that may have been given this pair. */
  holders: string[]
  /** An endpoint that its push service has dropped. */
  expired?: string
}

const identity = stored<Identity | undefined>('push:identity', undefined)

/** The kinds that this device does not want. */
export const kindsOff = stored<string[]>('push:off', [])
/** The person has turned notifications on, or said no to the invitation. */
export const decided = stored('push:decided', false)

/** This device's part in push: its keys, its subscription, and giving both to every machine. */
class Enrolment {
  /** Why the browser has no subscription. */
  problem = $state.raw<Problem>()
  /** What each machine has been sent since it last connected. */
  #sent = new WeakMap<Machine, string>()
  /** Each machine's last request, so that a later one cannot overtake it. */
  #sending = new WeakMap<Machine, Promise<void>>()

  get id() {
    return identity.value?.id
  }

  /** Must be called straight from a tap. It throws a Failure. */
  async turnOn() {
    if ((await Notification.requestPermission()) !== 'granted') {
      throw new Failure({
        code: 'denied',
        detail: 'Notifications were not allowed.',
        remedy: 'Allow them for this app in the browser’s or the phone’s settings, then try again.',
      })
    }
    await exclusively(async () => {
      const next = identity.value ?? { id: newKey(), vapid: await newKeyPair(), holders: [] }
      await subscribe(next.vapid, next.expired)
      identity.value = next
    })
    decided.value = true
    await this.sync()
  }

  async turnOff() {
    await exclusively(async () => {
      if (this.id) markRemoved([this.id])
      identity.value = this.problem = undefined
      // The machines forget it in any case.
      await unsubscribe().catch(() => {})
    })
  }

  /** Brings the subscription up to date, and gives it to each machine that is on and lacks it. */
  async sync() {
    for (const machine of machines.all) if (!machine.online) this.#sent.delete(machine)
    if (!identity.value) return
    try {
      await exclusively(() => this.#syncNow())
      this.problem = undefined
    } catch (error) {
      this.problem = problemOf(error)
    }
  }

  async #syncNow() {
    let current = identity.value
    if (!current) return
    // A machine that is no longer trusted must not keep keys that work.
    if (current.holders.some((key) => !machines.get(key))) {
      identity.value = current = { id: current.id, vapid: await newKeyPair(), holders: [] }
    }
    const { id, vapid, holders } = current
    const subscription = await subscribe(vapid, current.expired)
    const body = { ...subscription, vapid, name: deviceName(), origin: location.origin, off: kindsOff.value }
    const signature = id + JSON.stringify(body)
    const lacking = machines.all.filter((machine) => machine.online && this.#sent.get(machine) !== signature)
    const added = lacking.map(({ key }) => key).filter((key) => !holders.includes(key))
    if (added.length) identity.value = { ...current, holders: [...holders, ...added] }
    for (const machine of lacking) {
      this.#sent.set(machine, signature)
      const earlier = this.#sending.get(machine) ?? Promise.resolve()
      this.#sending.set(
        machine,
        earlier.then(() => this.#send(machine, id, body)),
      )
    }
  }

  async #send(machine: Machine, id: string, body: Schemas['Subscription']) {
    try {
      await call(machine.api.PUT('/api/v1/push/devices/{id}', { params: { path: { id } }, body }))
    } catch (error) {
      this.#sent.delete(machine)
      const { code } = problemOf(error)
      if (identity.value?.id !== id) return
      if (code === 'device_removed') await this.turnOff()
      if (code === 'subscription_expired' && identity.value && identity.value.expired !== body.endpoint) {
        identity.value = { ...identity.value, expired: body.endpoint }
        await this.sync()
      }
    }
  }

  /** Sends the subscription again to a machine that has been found without it. */
  resend(machine: Machine) {
    this.#sent.delete(machine)
    return this.sync()
  }
}

// Tabs share one subscription.
const exclusively = (work: () => Promise<void>) => navigator.locks.request('push:subscription', work)

export const enrolment = new Enrolment()
