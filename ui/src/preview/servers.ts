import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'

export type Server = Schemas['SessionServer']

/** A session's servers, and the way to change one. */
export function serversOf(machine: Machine, id: string) {
  const list = machine.resource('previews', () =>
    call(machine.api.GET('/api/v1/sessions/{id}/previews', { params: { path: { id } } })),
  )
  async function set(port: number, state: Server['state']) {
    const params = { path: { id, port } }
    const next = await call(machine.api.PUT('/api/v1/sessions/{id}/previews/{port}', { params, body: { state } }))
    list.set(next)
    return next.servers.find((server) => server.port === port)
  }
  return { list, set }
}
