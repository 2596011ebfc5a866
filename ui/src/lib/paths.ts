export function sessionPath(machine: { key: string }, id: string, ask?: string) {
  const path = `/app/m/${encodeURIComponent(machine.key)}/s/${encodeURIComponent(id)}`
  return ask ? `${path}?ask=${encodeURIComponent(ask)}` : path
}

/** Matches a path against a pattern such as /app/m/:machine, and gives the named parts. */
export function match(pattern: string, path: string): Record<string, string> | undefined {
  const [wanted, given] = [pattern, path].map((text) => text.split('/').filter(Boolean)) as [string[], string[]]
  if (wanted.length !== given.length) return undefined
  const params: Record<string, string> = {}
  for (const [i, part] of wanted.entries()) {
    if (part.startsWith(':')) params[part.slice(1)] = decode(given[i]!)
    else if (part !== given[i]) return undefined
  }
  return params
}

function decode(part: string) {
  try {
    return decodeURIComponent(part)
  } catch {
    return part
  }
}

export const sessionPattern = '/app/m/:machine/s/:id'

/** A path with one parameter of its query set, or removed. */
export function withQuery(path: string, search: string, name: string, value?: string) {
  const query = new URLSearchParams(search)
  if (value === undefined) query.delete(name)
  else query.set(name, value)
  return `${path}?${query}`.replace(/\?$/, '')
}

export const parseQuery = (search: string) => new URLSearchParams(search)

export const projectPath = (machine: { key: string }, dir: string) =>
  `/app/m/${encodeURIComponent(machine.key)}/project?${new URLSearchParams({ dir })}`
