import { withQuery } from '$lib/paths'
import { router } from '$lib/router.svelte'
import type { Scope } from './remote'

export function showScope(name: Scope['scope'], turn?: number) {
  const search = withQuery('', withQuery('', router.search, 'scope', name), 'turn', turn?.toString())
  router.go(router.path + search, { replace: true, place: history.state?.place })
}
