import { call } from '$lib/api/client'
import { perMachine } from '$lib/machine/resource.svelte'

export const dataOf = perMachine((machine) => machine.resource('data', () => call(machine.api.GET('/api/v1/data'))))

export const moment = (time: string) => new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })
