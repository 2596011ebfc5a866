import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { SvelteSet } from 'svelte/reactivity'

export type FileView = Schemas['FileView']

/** Which part of a large file to read. With none of these, it is the last. */
export interface PartQuery {
  line?: number
  from?: number
  before?: number
}

const MAX_UPLOAD = 25 << 20
const unfoldedBySession: Record<string, SvelteSet<string>> = {}

/** The files of one session. */
export class Folders {
  /** Names the session in storage. */
  readonly key: string
  /** The open folders of its tree, which outlast the view. */
  readonly unfolded: SvelteSet<string>

  constructor(
    readonly machine: Machine,
    readonly id: string,
  ) {
    this.key = `${machine.key}:${id}`
    this.unfolded = unfoldedBySession[this.key] ??= new SvelteSet()
  }

  list(path: string) {
    return call(this.machine.api.GET('/api/v1/sessions/{id}/files', this.#with({ path })))
  }

  view(query: PartQuery & { path: string; guess?: boolean; known?: string }) {
    return call(this.machine.api.GET('/api/v1/sessions/{id}/files/view', this.#with(query)))
  }

  find(q: string, signal: AbortSignal) {
    return call(this.machine.api.GET('/api/v1/sessions/{id}/files/find', { ...this.#with({ q }), signal }))
  }

  search(q: string, signal: AbortSignal) {
    return call(this.machine.api.GET('/api/v1/sessions/{id}/files/search', { ...this.#with({ q }), signal }))
  }

  save(body: Schemas['FileEdit']) {
    return call(this.machine.api.PUT('/api/v1/sessions/{id}/files/text', { params: { path: { id: this.id } }, body }))
  }

  bytes(path: string) {
    return this.machine.blob(`/api/v1/sessions/${this.id}/files/content?${new URLSearchParams({ path })}`)
  }

  async upload(folder: string, file: File): Promise<Schemas['SavedFile']> {
    if (file.size > MAX_UPLOAD) throw new Error(`${file.name} is over 25 MiB. Copy it to the machine another way.`)
    const path = `/api/v1/sessions/${this.id}/files?${new URLSearchParams({ folder, name: file.name })}`
    const headers = { 'Content-Type': 'application/octet-stream' }
    return (await this.machine.fetch(path, { method: 'POST', body: file, headers })).json()
  }

  /** Unfolds a folder and those above it. */
  reveal(folder: string) {
    for (let path = folder; path; path = parentOf(path)) this.unfolded.add(path)
  }

  #with<Query>(query: Query) {
    return { params: { path: { id: this.id }, query } }
  }
}

/** The working folder is the empty path. */
export const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')))
