import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { asTyped } from './words'

export type Command = Schemas['ShellCommand']

/** A command's place in the API. */
export interface Address {
  machine: Machine
  id: string
  command: string
}

/** It never waits in the outbox, since a command that ran much later could surprise. */
export function runCommand(machine: Machine, id: string, command: string, outside?: boolean) {
  const body = { command, outside }
  return call(machine.api.POST('/api/v1/sessions/{id}/commands', { params: { path: { id } }, body }))
}

/** Runs what the composer holds, which begins with `!`. */
export function runTyped(machine: Machine, id: string, text: string) {
  return runCommand(machine, id, asTyped(text.trim().slice(1)))
}

export function read({ machine, ...path }: Address, query: { from: number; limit: number; end: boolean }) {
  return call(machine.api.GET('/api/v1/sessions/{id}/commands/{command}', { params: { path, query } }))
}

export function enter({ machine, ...path }: Address, body: Schemas['CommandInput']) {
  return call(machine.api.POST('/api/v1/sessions/{id}/commands/{command}/input', { params: { path }, body }))
}

export function stop({ machine, ...path }: Address) {
  return call(machine.api.POST('/api/v1/sessions/{id}/commands/{command}/stop', { params: { path } }))
}
