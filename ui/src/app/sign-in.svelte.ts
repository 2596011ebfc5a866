import { call, problemOf } from '$lib/api/client'
import type { Problem } from '$lib/api/types'
import { machines } from '$lib/machine/machines.svelte'
import { local } from '$lib/storage/local'

/** On loopback, trades the one-time code of `perch open` for the token, and keeps that. */
class SignIn {
  /** Why the code was refused. */
  problem = $state.raw<Problem>()

  async start() {
    const { self } = machines
    self.token = local.get('token')
    addEventListener('hashchange', () => this.#trade().then(() => self.wake()))
    addEventListener('storage', ({ key }) => {
      if (key !== 'token') return
      self.token = local.get('token')
      self.wake()
    })
    await this.#trade()
  }

  async #trade() {
    const code = /^#code=(\w+)/.exec(location.hash)?.[1]
    if (!code) return
    history.replaceState(history.state, '', location.pathname + location.search)
    try {
      const { token } = await call(machines.self.api.POST('/api/v1/local/token', { body: { code } }))
      local.set('token', (machines.self.token = token))
      this.problem = undefined
    } catch (error) {
      this.problem = problemOf(error)
    }
  }
}

export const signIn = new SignIn()
