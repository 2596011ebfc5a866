import { call } from '$lib/api/client'
import { perMachine } from '$lib/machine/resource.svelte'

export const telegramOf = perMachine((machine) =>
  machine.resource('telegram', () => call(machine.api.GET('/api/v1/telegram'))),
)
