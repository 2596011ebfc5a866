import type { Allowance, ToolCall } from './wire'

const ON_FILES = ['edit', 'read', 'search']

/** What an entry would allow, as the words around its name. `kind` is that of the call that offers it. */
export function coverage({ tool = '', prefix, command, path, host }: Allowance, kind?: ToolCall['kind']) {
  if (host) return { before: 'connections to', name: host, after: '' }
  if (command) return { before: 'exactly', name: command, after: path ? `in ${path}` : '' }
  if (prefix) return { before: '', name: prefix, after: 'with any harmless arguments' }
  if (path) return { before: '', name: tool, after: `of ${path}` }
  if (ON_FILES.includes(kind ?? '')) return { before: '', name: tool, after: 'of ordinary project files' }
  return { before: 'every use of', name: tool, after: '' }
}

/** What an entry allows, as a line under its name. */
export function listed({ prefix, command, path, host, typed }: Allowance): string {
  if (host) return typed ? 'Contained programs may connect, even if it is private' : 'Contained programs may connect'
  if (command) return `Exactly this, in ${path ?? 'the working folder'}`
  if (prefix) return typed ? 'With more words, unless known to destroy' : 'With any harmless arguments'
  return path ? `Only on ${path}` : 'Every use, on no files but ordinary ones'
}
