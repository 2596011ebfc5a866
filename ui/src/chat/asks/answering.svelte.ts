import { problemOf } from '$lib/api/client'
import { toast } from '$lib/ui/toast.svelte'
import type { Remote } from '../remote'
import type { Answer, Problem } from '../wire'
import { Unsent } from './unsent'

/** The answer to one ask on its way. Nothing here says "done": the card goes when the machine's state drops the ask. */
export class Answering {
  readonly unsent: Unsent
  /** Names the ask among those of every session. */
  readonly key: string
  /** A note for a denial is being written. */
  noting = $state(false)
  /** An answer has been sent from this card. */
  tried = false
  /** Which button waits for the machine. */
  pending = $state<string>()
  problem = $state.raw<Problem>()

  constructor(
    readonly remote: Remote,
    private readonly ask: string,
  ) {
    this.unsent = new Unsent(remote, ask)
    this.key = `${remote.id}.${ask}`
    this.noting = !!this.reason
  }

  get reason(): string {
    return this.unsent.value.reason ?? ''
  }

  set reason(reason: string) {
    this.unsent.change({ reason })
  }

  async send(button: string, answer: Answer): Promise<void> {
    if (this.pending) return
    const reason = answer.allow ? undefined : this.reason.trim() || undefined
    this.tried = true
    this.pending = button
    this.problem = undefined
    try {
      await this.remote.answer(this.ask, { ...answer, reason })
      this.unsent.clear()
    } catch (error) {
      this.problem = problemOf(error)
      if (this.problem.code === 'answered') toast('That was already decided, so your answer was not used.')
    } finally {
      this.pending = undefined
    }
  }
}
