import { untrack } from 'svelte'
import { createSubscriber } from 'svelte/reactivity'
import { problemOf } from '../api/client'
import type { Problem } from '../api/types'
import { local } from '../storage/local'
import type { Machine } from './machine.svelte'

/** Something that a machine serves. It is fetched while it is on a screen, and again whenever it may have changed. */
export class Resource<T> {
  problem = $state.raw<Problem>()
  #value = $state.raw<T>()
  #latest = 0
  #track: () => void

  /** With a storage key, the last value is there at once and offline. */
  constructor(
    private load: () => Promise<T>,
    onStale: (refresh: () => void) => () => void,
    private storageKey?: string,
  ) {
    if (storageKey) this.#value = local.get(storageKey)
    this.#track = createSubscriber(() => {
      queueMicrotask(() => this.refresh())
      return untrack(() => onStale(() => this.refresh()))
    })
  }

  get value(): T | undefined {
    this.#track()
    return this.#value
  }

  /** Takes a value from a command's reply. A later change may have overtaken that, so it also asks again. */
  set(value: T) {
    this.#take(value)
    void this.refresh()
  }

  #take(value: T) {
    this.#value = value
    this.problem = undefined
    if (this.storageKey) local.set(this.storageKey, value)
  }

  async refresh() {
    const mine = ++this.#latest
    try {
      const value = await this.load()
      if (mine === this.#latest) this.#take(value)
    } catch (error) {
      if (mine === this.#latest) this.problem = problemOf(error)
    }
  }
}

/** Makes state that outlives its first reader. A derived value does not follow state that it has made itself. */
export function detached<T>(make: () => T) {
  let made: T | undefined
  $effect.root(() => void (made = make()))()
  return made as T
}

/** Makes a value once for each machine. A `$derived` may both ask for it and read it. */
export function perMachine<T>(make: (machine: Machine) => T) {
  const made = new WeakMap<Machine, T>()
  return (machine: Machine) => {
    if (!made.has(machine)) {
      const value = detached(() => make(machine))
      made.set(machine, value)
    }
    return made.get(machine)!
  }
}

/** As perMachine, for each key on each machine. */
export function perKey<T>(make: (machine: Machine, key: string) => T) {
  const tables = perMachine((): Record<string, T> => ({}))
  return (machine: Machine, key: string) => (tables(machine)[`:${key}`] ??= detached(() => make(machine, key)))
}
