import { call } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'

export const dataOf = (machine: Machine) => machine.resource('data', () => call(machine.api.GET('/api/v1/data')))

export const moment = (time: string) => new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })
