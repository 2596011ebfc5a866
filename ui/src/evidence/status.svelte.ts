import { call, problemOf } from '$lib/api/client'
import type { Problem, Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'

/** Files change without notice, so the machine is asked this often, or less so as to take a tenth of its time. */
const pollMS = 3000

/** How a session's check stands. An answer is dropped as soon as it can no longer be confirmed. */
export class Status {
  value = $state.raw<Schemas['CheckStatus']>()
  problem = $state.raw<Problem>()
  /** False from when the page was hidden or a request failed, until the next answer. */
  confirmed = $state(false)
  #asking = false
  #again = false
  #following = false
  #timer: ReturnType<typeof setTimeout> | undefined

  constructor(
    private machine: Machine,
    private id: string,
  ) {}

  /** Keeps it fresh, until the function that it returns is called. */
  follow() {
    const refresh = () => void this.refresh()
    const turned = () => {
      this.confirmed = false
      refresh()
    }
    const stops = ['check', 'commands'].map((topic) => this.machine.onChanged(topic, refresh))
    document.addEventListener('visibilitychange', turned)
    this.#following = true
    refresh()
    return () => {
      this.#following = false
      clearTimeout(this.#timer)
      document.removeEventListener('visibilitychange', turned)
      for (const stop of stops) stop()
    }
  }

  async refresh() {
    this.#again = this.#asking
    if (this.#asking || !this.#following || document.hidden) return
    this.#asking = true
    clearTimeout(this.#timer)
    const began = performance.now()
    try {
      this.value = await call(
        this.machine.api.GET('/api/v1/sessions/{id}/check', { params: { path: { id: this.id } } }),
      )
      this.problem = undefined
    } catch (error) {
      this.problem = problemOf(error)
    }
    this.confirmed = !this.problem && !document.hidden
    this.#asking = false
    const wait = this.#again ? 0 : Math.min(30_000, Math.max(pollMS, 10 * (performance.now() - began)))
    if (this.#following) this.#timer = setTimeout(() => this.refresh(), wait)
  }

  async set(command: string) {
    const request = { params: { path: { id: this.id } }, body: { command } }
    this.value = await call(this.machine.api.PUT('/api/v1/sessions/{id}/check', request))
  }
}
