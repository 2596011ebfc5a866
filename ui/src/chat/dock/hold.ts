import { call, problemOf } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import type { Problem } from '../wire'

// The machine waits two minutes for each renewal.
const renewEvery = 30_000

/** Keeps a queued prompt from starting. Requests go in order, so that a late renewal cannot undo a release. */
export class Hold {
  #line: Promise<unknown> = Promise.resolve()
  #ended = false
  readonly #params

  constructor(
    private machine: Machine,
    id: string,
    prompt: string,
  ) {
    this.#params = { path: { id, prompt } }
  }

  /** Holds the prompt until the returned function is called. `report` hears how each renewal went. */
  keep(report: (problem?: Problem) => void): () => void {
    const renew = () =>
      this.#inTurn(async () => {
        if (this.#ended) return
        await call(this.machine.api.PUT('/api/v1/sessions/{id}/prompts/{prompt}/hold', { params: this.#params }))
      }).then(
        () => report(),
        (error) => report(problemOf(error)),
      )
    void renew()
    const timer = setInterval(renew, renewEvery)
    return () => clearInterval(timer)
  }

  /** Lets the prompt run, with a new text if one is given. */
  end(text?: string) {
    const [{ api }, params] = [this.machine, this.#params]
    return this.#inTurn(async () => {
      if (this.#ended) return
      if (text === undefined) await call(api.DELETE('/api/v1/sessions/{id}/prompts/{prompt}/hold', { params }))
      else await call(api.PATCH('/api/v1/sessions/{id}/prompts/{prompt}', { params, body: { text } }))
      this.#ended = true
    })
  }

  #inTurn(request: () => Promise<void>) {
    const done = this.#line.then(request)
    this.#line = done.catch(() => {})
    return done
  }
}
