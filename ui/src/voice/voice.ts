import { call } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { perMachine } from '$lib/machine/resource.svelte'

export const voiceOf = perMachine((machine) => machine.resource('voice', () => call(machine.api.GET('/api/v1/voice'))))

export async function transcribe(machine: Machine, wav: Blob) {
  const response = await machine.fetch('/api/v1/voice/transcriptions', {
    method: 'POST',
    body: wav,
    headers: { 'Content-Type': 'application/octet-stream' },
  })
  return ((await response.json()) as Schemas['Transcription']).text
}
