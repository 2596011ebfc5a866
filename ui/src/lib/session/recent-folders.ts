import { call } from '../api/client'
import type { Machine } from '../machine/machine.svelte'
import { perMachine } from '../machine/resource.svelte'

const listOf = perMachine((machine) =>
  machine.resource('folders', () => call(machine.api.GET('/api/v1/folders/recent')), { keep: true }),
)

/** The folders of recent sessions, the latest first. Offline, the sessions that this device knows add theirs. */
export function recentFolders(machine: Machine): string[] {
  const listed = listOf(machine).value?.paths ?? []
  if (!machine.offline) return listed
  const sessions = [...machine.sessions.byId.values()].sort((a, b) => Date.parse(b.active_at) - Date.parse(a.active_at))
  return [...new Set([...listed, ...sessions.map((session) => session.repository || session.spec.dir)])]
}
