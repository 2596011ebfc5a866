import type { Diff, ToolCall, TurnEnded } from '../wire'

const NOUNS: Record<string, [string, string]> = {
  read: ['read', 'reads'],
  edit: ['edit', 'edits'],
  execute: ['command', 'commands'],
  search: ['search', 'searches'],
  fetch: ['fetch', 'fetches'],
  subagent: ['subagent', 'subagents'],
  todos: ['to-do update', 'to-do updates'],
}

/** Classes a call for its icon and its place in a summary. */
export function classOf(call: ToolCall): string {
  if (call.subagent) return 'subagent'
  if (call.todos) return 'todos'
  return call.kind in NOUNS ? call.kind : 'other'
}

/** Counts calls by class, in order of first use: "3 reads, 1 edit". */
export function summarise(calls: ToolCall[]): string {
  const counts = new Map<string, number>()
  for (const name of calls.map(classOf)) counts.set(name, (counts.get(name) ?? 0) + 1)
  return [...counts]
    .map(([name, count]) => `${count} ${(NOUNS[name] ?? ['tool call', 'tool calls'])[count === 1 ? 0 : 1]}`)
    .join(', ')
}

export interface ChangedFile {
  path: string
  added: number
  removed: number
  diffs: Diff[]
}

/** Gathers a turn's edits by file. */
export function changedFiles(diffs: Diff[]): ChangedFile[] {
  const files = new Map<string, ChangedFile>()
  for (const diff of diffs) {
    const file = files.get(diff.path) ?? { path: diff.path, added: 0, removed: 0, diffs: [] }
    file.added += diff.added
    file.removed += diff.removed
    file.diffs.push(diff)
    files.set(diff.path, file)
  }
  return [...files.values()]
}

/** Splits a turn's tokens into those read again from the cache, which are cheap, and all others. */
export function tokensOf(ended: TurnEnded): { fresh: number; cached: number } {
  const tokens = { fresh: 0, cached: 0 }
  for (const usage of ended.usage ?? []) {
    tokens.fresh += usage.input + usage.output + usage.cache_write
    tokens.cached += usage.cache_read
  }
  return tokens
}

export function totals(diffs: Pick<Diff, 'added' | 'removed'>[]): { added: number; removed: number } {
  return {
    added: diffs.reduce((sum, diff) => sum + diff.added, 0),
    removed: diffs.reduce((sum, diff) => sum + diff.removed, 0),
  }
}
