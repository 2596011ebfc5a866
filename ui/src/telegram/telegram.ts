import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'

export const telegramOf = (machine: Machine) =>
  machine.resource('telegram', () => call(machine.api.GET('/api/v1/telegram')))
