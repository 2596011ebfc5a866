import { call } from '../api/client'
import { draftOf } from '../machine/draft'
import type { Machine } from '../machine/machine.svelte'
import { sessionPath } from '../paths'
import { router } from '../router.svelte'
import { toast } from '../ui/toast.svelte'

/** Ends a session's turn, and puts the prompts that the owner had queued back in its draft. It gives their number. */
export async function stopSession(machine: Machine, id: string): Promise<number> {
  const { returned = [] } = await call(machine.api.POST('/api/v1/sessions/{id}/stop', { params: { path: { id } } }))
  let cut = false
  const whole = returned
    .filter((prompt) => !prompt.author)
    .map(async (prompt) => {
      const text = prompt.blob ? await machine.blobText(id, prompt.blob).catch(() => undefined) : prompt.text
      cut ||= text === undefined
      return { ...prompt, text: text ?? prompt.text }
    })
  draftOf(machine, id).restore(await Promise.all(whole))

  const path = sessionPath(machine, id)
  if (cut) {
    toast('Only the beginning of a long prompt could be brought back.')
  } else if (whole.length > 0 && router.path !== path) {
    const moved = whole.length > 1 ? `${whole.length} queued prompts are` : 'The queued prompt is'
    toast(`Stopped. ${moved} back in the session’s draft.`, { label: 'Open', run: () => router.go(path) })
  }
  return whole.length
}
