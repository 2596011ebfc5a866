import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { detached, perMachine, type Resource } from '$lib/machine/resource.svelte'
import { stored, type Stored } from '$lib/storage/stored.svelte'
import type { LineComment } from './places'

type List = Schemas['CommentList']

/** A session's comments, and what is being typed about them. */
export class Comments {
  readonly resource: Resource<List>
  /** The text of the next comment. It stays when other lines are selected. */
  readonly typed: Stored<string>
  readonly note: Stored<string>
  /** New texts of drafts that are being edited, by id. */
  #rewrites: Stored<Record<string, string | undefined>>
  #api: Machine['api']
  #id: string

  constructor(machine: Machine, id: string) {
    this.#api = machine.api
    this.#id = id
    this.resource = machine.resource('comments', () =>
      call(machine.api.GET('/api/v1/sessions/{id}/comments', { params: { path: { id } } })),
    )
    this.typed = stored(`comment:${machine.key}:${id}`, '')
    this.note = stored(`comment-note:${machine.key}:${id}`, '')
    this.#rewrites = stored(`comment-rewrites:${machine.key}:${id}`, {})
  }

  rewriteOf(comment: string) {
    return this.#rewrites.value[comment]
  }

  /** With no text, it ends the editing. */
  rewrite(comment: string, text?: string) {
    this.#rewrites.value = { ...this.#rewrites.value, [comment]: text }
  }

  get all(): LineComment[] {
    return this.resource.value?.comments ?? []
  }

  get drafts() {
    return this.all.filter(({ state }) => state === 'draft')
  }

  get #params() {
    return { path: { id: this.#id } }
  }

  async add(body: Schemas['NewComment']) {
    this.resource.set(await call(this.#api.POST('/api/v1/sessions/{id}/comments', { params: this.#params, body })))
  }

  async edit(comment: string, text: string) {
    const request = { params: { path: { id: this.#id, comment } }, body: { text } }
    this.resource.set(await call(this.#api.PUT('/api/v1/sessions/{id}/comments/{comment}', request)))
    this.rewrite(comment)
  }

  async remove(comment: string) {
    const params = { path: { id: this.#id, comment } }
    this.resource.set(await call(this.#api.DELETE('/api/v1/sessions/{id}/comments/{comment}', { params })))
  }

  /** Sends the drafts as they are shown, and none that another device has added since. */
  async send() {
    const body = { ids: this.drafts.map(({ id }) => id), note: this.note.value }
    for (const id of body.ids) {
      const text = this.rewriteOf(id)
      if (text !== undefined) await this.edit(id, text)
    }
    this.resource.set(await call(this.#api.POST('/api/v1/sessions/{id}/comments/send', { params: this.#params, body })))
    this.note.value = ''
  }

  async clearSent() {
    this.resource.set(await call(this.#api.POST('/api/v1/sessions/{id}/comments/clear', { params: this.#params })))
  }
}

const bySession = perMachine((): Record<string, Comments> => ({}))

export function commentsOf(machine: Machine, id: string) {
  return (bySession(machine)[id] ??= detached(() => new Comments(machine, id)))
}
