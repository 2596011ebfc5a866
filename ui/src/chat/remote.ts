import { call } from '$lib/api/client'
import { draftOf, type Draft } from '$lib/machine/draft'
import type { Machine } from '$lib/machine/machine.svelte'
import type { Resource } from '$lib/machine/resource.svelte'
import { modes } from '$lib/session/labels'
import { stopSession } from '$lib/session/stop'
import type { Source } from './source'
import type { Answer, Catalog, Changes, Mode, ResumeAction } from './wire'

/** One session on one machine: what the chat reads from it, and the commands that it gives. */
export class Remote implements Source {
  readonly draft: Draft
  readonly catalog: Resource<Catalog>

  constructor(
    readonly machine: Machine,
    readonly id: string,
  ) {
    this.draft = draftOf(machine, id)
    this.catalog = machine.resource('agents', () =>
      call(machine.api.GET('/api/v1/sessions/{id}/catalog', this.#at({}))),
    )
  }

  get dir(): string {
    return this.machine.session(this.id)?.spec.dir ?? ''
  }

  get online(): boolean {
    return this.machine.online
  }

  get agent() {
    const name = this.machine.session(this.id)?.spec.agent
    return this.machine.agents.value?.find((agent) => agent.name === name)
  }

  get contained() {
    return !!this.machine.session(this.id)?.spec.contained
  }

  /** The modes that its agent offers and this app knows. */
  get modes(): Mode[] {
    return (this.agent?.modes ?? ['ask']).filter((mode): mode is Mode => mode in modes)
  }

  blob(name: string) {
    return this.machine.blob(`/api/v1/sessions/${this.id}/blobs/${encodeURIComponent(name)}`)
  }

  image(path: string) {
    return this.machine.blob(`/api/v1/sessions/${this.id}/image?path=${encodeURIComponent(path)}`)
  }

  events(query: { before?: number; after?: number; epoch: string }) {
    return call(this.machine.api.GET('/api/v1/sessions/{id}/events', { params: { path: { id: this.id }, query } }))
  }

  async paths(q: string) {
    const params = { path: { id: this.id }, query: { q } }
    return (await call(this.machine.api.GET('/api/v1/sessions/{id}/paths', { params }))).paths
  }

  change(body: Changes) {
    return call(this.machine.api.PATCH('/api/v1/sessions/{id}', { ...this.#at({}), body }))
  }

  answer(ask: string, body: Answer) {
    return call(this.machine.api.POST('/api/v1/sessions/{id}/asks/{ask}', { ...this.#at({ ask }), body }))
  }

  resume(action: ResumeAction) {
    return call(this.machine.api.POST('/api/v1/sessions/{id}/resume', { ...this.#at({}), body: { action } }))
  }

  editPrompt(prompt: string, text: string) {
    return call(
      this.machine.api.PATCH('/api/v1/sessions/{id}/prompts/{prompt}', { ...this.#at({ prompt }), body: { text } }),
    )
  }

  removePrompt(prompt: string) {
    return call(this.machine.api.DELETE('/api/v1/sessions/{id}/prompts/{prompt}', this.#at({ prompt })))
  }

  steer(prompt: string) {
    return call(this.machine.api.POST('/api/v1/sessions/{id}/prompts/{prompt}/steer', this.#at({ prompt })))
  }

  stopTask(task: string) {
    return call(this.machine.api.POST('/api/v1/sessions/{id}/tasks/{task}/stop', this.#at({ task })))
  }

  /** Ends the turn, and puts the prompts that the owner had queued back in the draft. */
  async stop(): Promise<void> {
    await stopSession(this.machine, this.id)
  }

  #at<Path extends object>(path: Path) {
    return { params: { path: { id: this.id, ...path } } }
  }
}
