import { machines } from '$lib/machine/machines.svelte'
import { match, sessionPattern } from '$lib/paths'
import { router } from '$lib/router.svelte'

/** The session that the URL names, if any. */
class Here {
  readonly #params = $derived(match(sessionPattern, router.path))
  readonly machine = $derived(this.#params && machines.get(this.#params.machine!))
  readonly id = $derived(this.machine && this.#params?.id)
  readonly session = $derived(this.id ? this.machine?.session(this.id) : undefined)
}

export const here = new Here()
