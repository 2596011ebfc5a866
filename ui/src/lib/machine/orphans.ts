import { call, Failure } from '../api/client'
import { local } from '../storage/local'
import { toast } from '../ui/toast.svelte'
import { draftOf, editOf } from './draft'
import type { Machine } from './machine.svelte'

/** Moves what was being written in a deleted session to the outbox, where Home shows it. */
export function rescueDraft(machine: Machine, id: string) {
  const [draft, edit] = [draftOf(machine, id), editOf(machine, id)]
  if (edit.value && edit.value.text !== edit.value.was) draft.restore([edit.value])
  if (!draft.empty) {
    const problem = { code: 'session_deleted', detail: 'Its session was deleted before you sent this.' }
    machine.outbox.strand(id, draft.content, problem)
    toast('The session was deleted. Your draft is kept in the outbox, on Home.')
  }
  edit.value = undefined
  draft.clear()
}

/** Asks about unlisted sessions that have a draft here. They may have been deleted while the app was closed. */
export async function findOrphans(machine: Machine) {
  const keys = ['draft', 'edit'].flatMap((kind) => local.keys(`${kind}:${machine.key}:`))
  for (const id of keys.map((key) => key.split(':').at(-1)!)) {
    if (machine.session(id) || (draftOf(machine, id).empty && !editOf(machine, id).value)) continue
    const reply = await call(machine.api.GET('/api/v1/sessions/{id}', { params: { path: { id } } })).catch(
      (error: unknown) => error,
    )
    if (reply instanceof Failure && reply.problem.code === 'not_found') machine.sessions.remove(id)
  }
}
