import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { Resource } from '$lib/machine/resource.svelte'
import { Task } from '$lib/ui/task.svelte'

export type Status = Schemas['ShipStatus']
export type Step = NonNullable<Status['next']>
export type Request = Schemas['StepRequest']

/** Where one session's work stands, and the steps that move it on. */
export class Shipping {
  readonly task = new Task()
  readonly resource: Resource<Status>
  readonly #path: { id: string }

  constructor(
    readonly machine: Machine,
    readonly id: string,
  ) {
    this.#path = { id }
    this.resource = new Resource(
      () => this.#get(false),
      (refresh) => {
        const stops = ['ship', 'forges'].map((topic) => machine.onChanged(topic, refresh))
        return () => stops.forEach((stop) => stop())
      },
    )
  }

  get status() {
    return this.resource.value
  }

  #get(refresh: boolean) {
    return call(
      this.machine.api.GET('/api/v1/sessions/{id}/ship', { params: { path: this.#path, query: { refresh } } }),
    )
  }

  /** Any news comes as a change, and so does a failure of the forge. */
  askForge() {
    this.#get(true).catch(() => {})
  }

  draft() {
    return call(this.machine.api.GET('/api/v1/sessions/{id}/ship/draft', { params: { path: this.#path } }))
  }

  /** Reports whether the step was accepted. It is refused if the branch is no longer as it is shown. */
  take(request: Request) {
    const body = { head: this.status?.head, ...request }
    return this.task.run(async () => {
      try {
        this.resource.set(
          await call(this.machine.api.POST('/api/v1/sessions/{id}/ship', { params: { path: this.#path }, body })),
        )
      } catch (error) {
        void this.resource.refresh()
        throw error
      }
    })
  }
}

export function labelOf(step: Step, { base, remote, under_way }: Status) {
  return {
    commit: 'Commit',
    push: 'Push',
    force_push: 'Force push',
    pull: `Pull from ${remote}`,
    update: 'Update from base',
    abort: `Abort the ${under_way}`,
    new_branch: 'Move to a new branch',
    open_pull: 'Open pull request',
    merge_pull: 'Merge',
    merge_here: `Merge into ${base}`,
    push_base: `Push ${base}`,
    clean_up: 'Clean up',
    resolve: 'Resolve with the agent',
    fix_hook: 'Fix with the agent',
    fix_checks: 'Fix checks',
    fix_comments: 'Read comments',
  }[step]
}
