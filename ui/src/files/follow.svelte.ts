import { untrack } from 'svelte'
import type { Folders } from './folders'

const EVERY = 1500
/** Nothing announces what a running command or an editor on the machine writes. */
const UNANNOUNCED = 5000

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
    const poll = setInterval(returned, UNANNOUNCED)
    return () => {
      clearInterval(poll)
      stop()
      clearTimeout(timer)
      document.removeEventListener('visibilitychange', returned)
    }
  })
}
