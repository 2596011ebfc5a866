import { createSubscriber } from 'svelte/reactivity'
import { local } from './local'

export interface Stored<T> {
  value: T
}

const cells: Record<string, Stored<unknown>> = {}

/** A reactive value that outlives a reload. Assign to save it. All callers with one key share one value. */
export function stored<T>(key: string, initial: T): Stored<T> {
  return (cells[key] ??= cell(key, initial)) as Stored<T>
}

// It holds no $state, so it may be made anywhere, also while a derived value is computed.
function cell<T>(key: string, initial: T): Stored<T> {
  let value = local.get<T>(key) ?? initial
  let changed = () => {}
  const track = createSubscriber((update) => void (changed = update))
  globalThis.addEventListener?.('storage', (event) => {
    if (event.key !== key) return
    value = local.get<T>(key) ?? initial
    changed()
  })
  return {
    get value() {
      track()
      return value
    },
    set value(next) {
      if (next === value) return
      value = next
      local.set(key, next)
      changed()
    },
  }
}
