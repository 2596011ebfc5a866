import { untrack } from 'svelte'
import type { Folders } from './folders'

const EVERY = 1500

/** Calls `refresh`, for as long as the calling component lives, whenever the session's files may have changed. */
export function followFiles({ machine, id }: Folders, refresh: () => unknown) {
  let timer: ReturnType<typeof setTimeout> | undefined
  let seen = untrack(() => machine.session(id)?.seq)

  $effect(() => {
    const seq = machine.session(id)?.seq
    if (seq === seen) return
    seen = seq
    timer ??= setTimeout(() => {
      timer = undefined
      refresh()
    }, EVERY)
  })

  $effect(() => {
    const stop = untrack(() => machine.onChanged('files', refresh))
    const returned = () => document.hidden || refresh()
    document.addEventListener('visibilitychange', returned)
    return () => {
      stop()
      clearTimeout(timer)
      document.removeEventListener('visibilitychange', returned)
    }
  })
}
