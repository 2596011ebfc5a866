import { call, Failure, newKey } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { stored } from '$lib/storage/stored.svelte'

export type Share = Schemas['Share']

export const TIERS = { watch: 'Watch', ask: 'Ask', work: 'Work' }

export const sharePath = (machine: Machine, id: string) => `/app/m/${machine.key}/share/${id}`

export const offerOf = (machine: Machine, id: string) =>
  machine.resource('shares', () => call(machine.api.GET('/api/v1/sessions/{id}/share', { params: { path: { id } } })))

/** The links that this device made, by share. The machine cannot show one again. */
export const madeHere = stored<Record<string, { url: string; expires: string }>>('share-links', {})

/** The requests for a link that got no answer, by machine and session. A repeat gets the link that they may have made. */
const unanswered = stored<Record<string, { key: string; body: Schemas['NewShare'] }>>('share-requests', {})

export async function createShare(machine: Machine, id: string, body: Schemas['NewShare'], key = newKey()) {
  const place = `${machine.key}/${id}`
  const forget = () => {
    unanswered.value = Object.fromEntries(Object.entries(unanswered.value).filter(([other]) => other !== place))
  }
  unanswered.value = { ...unanswered.value, [place]: { key, body } }
  const params = { path: { id }, header: { 'Idempotency-Key': key } }
  try {
    const share = await call(machine.api.POST('/api/v1/sessions/{id}/share', { params, body }))
    const live = Object.entries(madeHere.value).filter(([, { expires }]) => Date.parse(expires) > Date.now())
    madeHere.value = { ...Object.fromEntries(live), [share.id]: { url: share.url ?? '', expires: share.expires_at } }
    forget()
  } catch (error) {
    if (!(error instanceof Failure && error.passing)) forget()
    throw error
  }
}

/** Asks again for a live link whose reply this device has lost. A link that another device made is left as it is. */
export async function recoverLink(machine: Machine, id: string) {
  const lost = unanswered.value[`${machine.key}/${id}`]
  if (lost) await createShare(machine, id, lost.body, lost.key).catch(() => {})
}

export function decide(machine: Machine, id: string, code: string, approve: boolean) {
  const path = '/api/v1/sessions/{id}/share/guests/{code}'
  const init = { params: { path: { id, code } } }
  return call(approve ? machine.api.PUT(path, init) : machine.api.DELETE(path, init))
}
