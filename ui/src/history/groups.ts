import { baseName } from '$lib/session/labels'

interface Placed {
  machine: { key: string }
  conversation: { repository?: string; working_dir: string }
}

/** Groups by the repository's name, across machines. Where one machine has two of a name, they go by their paths. */
export function byRepository<T extends Placed>(entries: T[]): [title: string, entries: T[]][] {
  const pathOf = ({ conversation }: T) => conversation.repository || conversation.working_dir
  const first = new Map<string, string>()
  const ambiguous = new Set<string>()
  for (const entry of entries) {
    const path = pathOf(entry)
    const key = `${entry.machine.key}/${baseName(path)}`
    if (!first.has(key)) first.set(key, path)
    if (first.get(key) !== path) ambiguous.add(baseName(path))
  }
  const groups = new Map<string, T[]>()
  for (const entry of entries) {
    const name = baseName(pathOf(entry))
    const title = ambiguous.has(name) ? pathOf(entry) : name
    if (!groups.has(title)) groups.set(title, [])
    groups.get(title)!.push(entry)
  }
  return [...groups]
}
