import { machines } from '$lib/machine/machines.svelte'
import { sessionPath } from '$lib/paths'
import { router } from '$lib/router.svelte'
import { stored } from '$lib/storage/stored.svelte'
import { here } from '../here.svelte'

const mostTabs = 9

/** The sessions that were opened on a laptop. Closing a tab leaves its session as it is. */
class Tabs {
  readonly #saved = stored<{ key: string; id: string }[]>('tabs', [])

  readonly all = $derived(
    this.#saved.value.flatMap(({ key, id }) => {
      const machine = machines.get(key)
      const session = machine?.session(id)
      return machine && session ? { key, id, session, path: sessionPath(machine, id) } : []
    }),
  )
  readonly current = $derived(this.all.findIndex(({ key, id }) => key === here.machine?.key && id === here.id))

  open(key: string, id: string) {
    const saved = this.#saved.value
    if (saved.some((tab) => tab.key === key && tab.id === id)) return
    const listed = saved.filter((tab) => this.all.some((shown) => shown.id === tab.id))
    this.#saved.value = [...(saved.length < mostTabs ? saved : listed), { key, id }].slice(-mostTabs)
  }

  close(index: number) {
    const tab = this.all[index]
    if (!tab) return
    if (index === this.current) router.go((this.all[index + 1] ?? this.all[index - 1])?.path ?? '/')
    this.#saved.value = this.#saved.value.filter(({ key, id }) => key !== tab.key || id !== tab.id)
  }

  show(index: number) {
    const tab = this.all[index]
    if (tab) router.go(tab.path)
  }

  step(by: 1 | -1) {
    const count = this.all.length
    this.show(this.current < 0 ? (by > 0 ? 0 : count - 1) : (this.current + by + count) % count)
  }
}

export const tabs = new Tabs()
