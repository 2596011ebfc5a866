import { Failure } from '$lib/api/client'
import { launcherDraft } from '$lib/machine/draft'
import type { Machine } from '$lib/machine/machine.svelte'
import type { Outgoing } from '$lib/machine/outbox.svelte'
import { router } from '$lib/router.svelte'
import { keepFile } from '$lib/storage/files'
import { toast } from '$lib/ui/toast.svelte'

/** Moves a prompt from the outbox to the launcher with its files, and names those that went with their session. */
export async function relaunch(machine: Machine, { key, session, text, attachments = [], files = [] }: Outgoing) {
  const kept = files.map(({ id, name }) => ({ id, name }))
  const lost: string[] = []
  for (const { blob, name, media_type: type } of attachments) {
    const bytes = await machine.blob(`/api/v1/sessions/${session}/blobs/${blob}`).catch((error: unknown) => {
      if (error instanceof Failure && error.passing) throw error
    })
    if (bytes) kept.push(keepFile(name, Promise.resolve(new File([bytes], name, { type }))))
    else lost.push(name)
  }
  launcherDraft().restore([{ text, files: kept }])
  machine.outbox.discard(key)
  router.go('/app/new')
  if (lost.length > 0) toast(`Attach ${lost.join(', ')} again: only the deleted session had a copy.`)
}
