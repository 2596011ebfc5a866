import { problemOf } from '../api/client'
import type { Problem } from '../api/types'

/** The state of work that a button starts: whether it runs, and why it failed. */
export class Task {
  busy = $state(false)
  problem = $state.raw<Problem>()

  /** Reports whether the work succeeded. It does nothing while earlier work runs. */
  async run(work: () => unknown) {
    if (this.busy) return false
    this.busy = true
    this.problem = undefined
    try {
      await work()
      return true
    } catch (error) {
      this.problem = problemOf(error)
      return false
    } finally {
      this.busy = false
    }
  }
}
