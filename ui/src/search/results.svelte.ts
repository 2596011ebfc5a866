import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'

/** One machine's answer to one query. */
export class Results {
  hits = $state.raw<Schemas['Hit'][]>([])
  next = $state<string>()
  indexing = $state(false)
  status = $state<'asking' | 'answered' | 'failed'>('asking')

  constructor(
    readonly machine: Machine,
    private readonly q: string,
  ) {}

  async load(after?: string) {
    try {
      const page = await call(this.machine.api.GET('/api/v1/search', { params: { query: { q: this.q, after } } }))
      if (after && after !== this.next) return
      this.hits = after ? [...this.hits, ...page.hits] : page.hits
      this.next = page.next
      this.indexing = page.indexing
      this.status = 'answered'
    } catch {
      this.status = 'failed'
    }
  }
}
