import { createSubscriber } from 'svelte/reactivity'
import { local } from './local'

export interface Stored<T> {
  value: T
  /** Storage is full or forbidden, so a reload would lose the value. */
  readonly fragile: boolean
}

const cells: Record<string, Stored<unknown>> = {}
const rereads: Record<string, () => void> = {}

globalThis.addEventListener?.('storage', ({ key }) => key && rereads[key]?.())

/** A reactive value that outlives a reload. Assign to save it. All callers with one key share one value. */
export function stored<T>(key: string, initial: T): Stored<T> {
  return (cells[key] ??= cell(key, initial)) as Stored<T>
}

// It holds no $state, so it may be made anywhere, also while a derived value is computed.
function cell<T>(key: string, initial: T): Stored<T> {
  let value = local.get<T>(key) ?? initial
  let fragile = false
  let changed = () => {}
  const track = createSubscriber((update) => void (changed = update))
  rereads[key] = () => {
    value = local.get<T>(key) ?? initial
    changed()
  }
  return {
    get value() {
      track()
      return value
    },
    set value(next) {
      if (next === value) return
      value = next
      fragile = !local.set(key, next)
      changed()
    },
    get fragile() {
      track()
      return fragile
    },
  }
}
