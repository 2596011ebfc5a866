import { problemOf } from '$lib/api/client'
import { toast } from '$lib/ui/toast.svelte'
import type { Remote } from '../remote'
import type { Answer, Problem } from '../wire'
import { Unsent } from './unsent'

/** The answer to one ask on its way. Nothing here says "done": the card goes when the machine's state drops the ask. */
export class Answering {
  readonly unsent: Unsent
  /** Which button waits for the machine. */
  pending = $state<string>()
  problem = $state.raw<Problem>()

  constructor(
    private readonly remote: Remote,
    private readonly ask: string,
  ) {
    this.unsent = new Unsent(remote, ask)
  }

  get reason(): string {
    return this.unsent.value.reason ?? ''
  }

  set reason(reason: string) {
    this.unsent.change({ reason })
  }

  send(button: string, answer: Answer): Promise<void> {
    const reason = answer.allow ? undefined : this.reason.trim() || undefined
    return this.#run(button, () => this.remote.answer(this.ask, { ...answer, reason }))
  }

  stop(): Promise<void> {
    return this.#run('stop', () => this.remote.stop())
  }

  async #run(button: string, command: () => Promise<unknown>): Promise<void> {
    if (this.pending) return
    this.pending = button
    this.problem = undefined
    try {
      await command()
      this.unsent.clear()
    } catch (error) {
      this.problem = problemOf(error)
      if (this.problem.code === 'answered') toast('That was already decided, so your answer was not used.')
    } finally {
      this.pending = undefined
    }
  }
}
