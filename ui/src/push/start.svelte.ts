import { untrack } from 'svelte'
import { call, problemOf } from '$lib/api/client'
import type { Machine } from '$lib/machine/machine.svelte'
import { machines } from '$lib/machine/machines.svelte'
import { router } from '$lib/router.svelte'
import { roster } from '../fleet/roster.svelte'
import { keepMainScreens } from '../worker/keep'
import { enrolment, kindsOff } from './enrolment.svelte'
import { exchangeRemovals, removed } from './removals'
import { askIn, askKey, badge, directory, inTurn, type WorkerMessage } from './shared'

/** Pushes name the serving machine by its node id, not by its key. */
const nodeId = (machine: Machine) => roster.value.find(({ id }) => machines.get(id) === machine)?.id ?? machine.key

export function start() {
  const online = $derived(machines.all.filter((machine) => machine.online))
  // As text, so that a change that leaves the asks as they are does nothing.
  const openAsks = $derived(
    machines.all
      .flatMap((machine) => {
        const id = nodeId(machine)
        return [...machine.sessions.byId.values()].flatMap((session) =>
          (session.asks ?? []).map((ask) => askKey({ machine: id, session: session.id, ask: ask.id })),
        )
      })
      .join('\n'),
  )
  let counted: string[] = []
  /** Sets the badge, and reports whether an ask has closed since the last time. */
  const count = () => {
    const [before, now] = [counted, openAsks.split('\n').filter(Boolean)]
    if (machines.all.some(({ sessions }) => sessions.loaded)) void badge.change(() => now)
    counted = now
    return before.some((key) => !now.includes(key))
  }
  const tidy = () => {
    count()
    void clearAnswered(counted)
  }

  $effect.root(() => {
    $effect(() => {
      void [online, kindsOff.value]
      untrack(() => void enrolment.sync())
    })
    // A tap on a notification opens a chat, which must not wait for its code.
    $effect(() => {
      if (enrolment.id && machines.self.online) keepMainScreens()
    })
    $effect(() => {
      void removed.value
      for (const machine of online) untrack(() => void exchangeRemovals(machine).catch(() => {}))
    })
    $effect(() => {
      if (enrolment.id && removed.value.includes(enrolment.id)) void enrolment.turnOff()
    })
    $effect(() => {
      const entries = machines.all.map((machine) => [nodeId(machine), { name: machine.name, url: machine.url }])
      void directory.set(Object.fromEntries(entries))
    })
    $effect(() => {
      void online
      untrack(tidy)
    })
    $effect(() => {
      void openAsks
      untrack(() => count() && void clearAnswered(counted))
    })
  })

  document.addEventListener('visibilitychange', () => document.hidden || tidy())
  navigator.serviceWorker?.addEventListener('message', ({ data }: MessageEvent<WorkerMessage>) => {
    if (data.type === 'open') router.go(data.path)
    if (data.type === 'pushed' && !document.hidden) tidy()
  })
}

/** Closes the notifications of asks that are no longer open. The list may be behind, so the machine is asked first. */
async function clearAnswered(open: string[]) {
  const registration = await navigator.serviceWorker?.getRegistration()
  if (!registration?.getNotifications) return
  const shown = await inTurn(() => registration.getNotifications())
  await Promise.all(
    shown.map(async (notification) => {
      const address = askIn(notification.data?.link)
      const machine = address && machines.get(address.machine)
      if (!machine?.online || !address || open.includes(askKey(address))) return
      const closed = await call(machine.api.GET('/api/v1/sessions/{id}', { params: { path: { id: address.session } } }))
        .then(({ asks = [] }) => !asks.some(({ id }) => id === address.ask))
        .catch((error) => problemOf(error).code === 'not_found')
      if (closed) notification.close()
    }),
  )
}
