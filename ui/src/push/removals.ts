import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import { stored } from '$lib/storage/stored.svelte'

/** The devices that were removed, on any machine. The app carries them to the machines that were off. */
export const removed = stored<string[]>('push:removed', [])

export function markRemoved(ids: string[]) {
  const news = ids.filter((id) => !removed.value.includes(id))
  if (news.length) removed.value = [...removed.value, ...news]
}

/** Learns a machine's removals, and tells it of those that it has missed. */
export async function exchangeRemovals(machine: Machine) {
  const { devices, removed: known } = await call(machine.api.GET('/api/v1/push'))
  markRemoved(known)
  for (const { id } of devices.filter((device) => removed.value.includes(device.id))) {
    await call(machine.api.DELETE('/api/v1/push/devices/{id}', { params: { path: { id } } }))
  }
}
