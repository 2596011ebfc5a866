import { untrack } from 'svelte'
import { call, Failure } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import { machines } from '$lib/machine/machines.svelte'
import { stored } from '$lib/storage/stored.svelte'
import { isCallable, withHearsay, type Member } from './members'
import { keepMainScreens } from '../worker/keep'

interface Decision {
  /** The key of the machine that has yet to hear it. */
  on: string
  id: string
  trusted: boolean
}

/** Every machine that the serving one lists, trusted or not, as last heard. */
export const roster = stored<Member[]>('fleet:members', [])
const undelivered = stored<Decision[]>('fleet:decisions', [])
let latest = 0

function adopt(members: Member[]) {
  latest++
  roster.value = members
  const peers = members.filter((member) => isCallable(member, location.origin))
  machines.setPeers(
    peers.map(({ id, name, url }) => ({ key: id, name, url })),
    members.find((member) => member.self)?.id,
  )
}

async function refresh(source: Machine) {
  await deliver(source)
  const mine = ++latest
  const list = await call(source.api.GET('/api/v1/machines')).catch(() => undefined)
  if (!list || mine !== latest) return
  adopt(source === machines.self ? list.machines : withHearsay(roster.value, list.machines))
}

async function deliver(machine: Machine) {
  for (const decision of undelivered.value.filter(({ on }) => on === machine.key)) {
    const { id, trusted } = decision
    try {
      await call(machine.api.PATCH('/api/v1/machines/{id}', { params: { path: { id } }, body: { trusted } }))
    } catch (error) {
      // A machine that does not list the other has nothing to change.
      if (!(error instanceof Failure && error.status === 404)) return
    }
    undelivered.value = undelivered.value.filter((other) => JSON.stringify(other) !== JSON.stringify(decision))
  }
}

/** Confirms or ignores a machine on all the others. One that is off hears of it when the app next reaches it. */
export function decide(id: string, trusted: boolean) {
  const hearers = machines.all.filter(({ key }) => key !== id)
  undelivered.value = [
    ...undelivered.value.filter((decision) => decision.id !== id),
    ...hearers.map(({ key }) => ({ on: key, id, trusted })),
  ]
  adopt(roster.value.map((m) => (m.id === id ? { ...m, trust: trusted ? 'confirmed' : 'ignored' } : m)))
}

export async function addByName(name: string) {
  adopt((await call(machines.self.api.POST('/api/v1/machines', { body: { name } }))).machines)
}

/** Keeps the app's machines in line with the serving machine's list, or while that is off, with another's. */
export function followFleet() {
  const source = $derived(machines.self.offline ? machines.all.find(({ online }) => online) : machines.self)
  const waiting = $derived(
    machines.all.filter(({ key, online }) => online && undelivered.value.some(({ on }) => on === key)),
  )
  const hasOthers = $derived(machines.all.length > 1)
  $effect.root(() => {
    // The others are driven with this machine's code, which must be on the device before this machine goes off.
    $effect(() => {
      if (hasOthers && machines.self.online) keepMainScreens()
    })
    $effect(() => {
      const machine = source
      if (!machine) return
      untrack(() => machine.online && void refresh(machine))
      return machine.onChanged('machines', () => void refresh(machine))
    })
    $effect(() => {
      for (const machine of waiting) untrack(() => void deliver(machine))
    })
  })
}
