import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import type { DiffFile } from './rows'
import type { Place } from './seam'

export const SCOPES = ['uncommitted', 'branch', 'turn', 'unseen'] as const

export interface Scope {
  scope: (typeof SCOPES)[number]
  turn?: number
  previous?: boolean
}

/** Every call about one scope of a session. */
export class Remote {
  constructor(
    readonly machine: Machine,
    readonly id: string,
    readonly scope: Scope,
  ) {}

  diff() {
    return call(this.machine.api.GET('/api/v1/sessions/{id}/diff', this.#with(this.scope)))
  }

  file(file: DiffFile) {
    return call(this.machine.api.GET('/api/v1/sessions/{id}/diff/file', this.#with(this.#about(file))))
  }

  content(file: DiffFile, side: Place['side']) {
    const query = Object.entries({ ...this.#about(file), version: file.version, side })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`)
    return this.machine.blob(`/api/v1/sessions/${this.id}/diff/content?${query.join('&')}`)
  }

  origin(file: DiffFile, side: Place['side'], line: number) {
    const query = { ...this.#about(file), version: file.version, side, line }
    return call(this.machine.api.GET('/api/v1/sessions/{id}/diff/origin', this.#with(query)))
  }

  mark(version: string, viewed: boolean) {
    const request = { params: { path: { id: this.id } }, body: { version, viewed } }
    return call(this.machine.api.PUT('/api/v1/sessions/{id}/diff/viewed', request))
  }

  noteLook() {
    return call(this.machine.api.POST('/api/v1/sessions/{id}/diff/looks', { params: { path: { id: this.id } } }))
  }

  revert(file: DiffFile, hunk?: number) {
    const request = { ...this.#with(this.#about(file)), body: { version: file.version, hunk } }
    return call(this.machine.api.POST('/api/v1/sessions/{id}/diff/revert', request))
  }

  /** Reverses a revert. The machine leaves alone a file that has changed since. */
  async reverse(change: number) {
    const params = { path: { id: change } }
    const { version } = await call(this.machine.api.GET('/api/v1/changes/{id}/undo', { params }))
    await call(this.machine.api.POST('/api/v1/changes/{id}/undo', { params, body: { version } }))
  }

  #about({ path, old_path }: DiffFile) {
    return { ...this.scope, path, old_path }
  }

  #with<Query>(query: Query) {
    return { params: { path: { id: this.id }, query } }
  }
}
