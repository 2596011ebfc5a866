import { baseName } from '$lib/session/labels'
import { attempt, toast } from '$lib/ui/toast.svelte'
import { save } from '../chat/files'
import type { Folders } from './folders'

/** A share sheet goes by the type to decide what it offers. */
const TYPES: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  jpeg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
  pdf: 'application/pdf',
  mp4: 'video/mp4',
  csv: 'text/csv',
  txt: 'text/plain',
}

export const canShare = () => 'canShare' in navigator

export function download(folders: Folders, path: string) {
  return attempt(async () => save(await folders.bytes(path), baseName(path)))
}

export function share(folders: Folders, path: string) {
  return attempt(async () => {
    const name = baseName(path)
    const bytes = await folders.bytes(path)
    const files = [new File([bytes], name, { type: TYPES[name.split('.').at(-1)!.toLowerCase()] ?? bytes.type })]
    const offerDownload = () =>
      toast('This device does not share such a file.', { label: 'Download', run: () => save(bytes, name) })
    const offer = (refused: () => void) =>
      navigator.share({ files }).catch((error: Error) => error.name === 'AbortError' || refused())
    if (!navigator.canShare({ files })) return offerDownload()
    // The sheet opens only soon after a tap, which a slow download outlasts.
    await offer(() => toast(`${name} is ready.`, { label: 'Share', run: () => offer(offerDownload) }))
  })
}
