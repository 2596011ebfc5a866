import { problemOf } from '../api/client'
import { localTimes } from '../local-times'

interface Toast {
  text: string
  action?: { label: string; run: () => unknown }
}

let current = $state.raw<Toast>()
let timer: ReturnType<typeof setTimeout> | undefined

export const toasts = {
  get current() {
    return current
  },
  dismiss() {
    current = undefined
  },
}

/** Says something in passing. It replaces the toast before it. */
export function toast(text: string, action?: Toast['action']) {
  current = { text, action }
  clearTimeout(timer)
  timer = setTimeout(toasts.dismiss, (action ? 6000 : 2000) + text.length * 50)
}

/** Runs work and toasts its failure, in which case it gives undefined. */
export async function attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work()
  } catch (error) {
    const { detail, remedy = '' } = problemOf(error)
    toast(localTimes(`${detail} ${remedy}`.trim()))
  }
}
