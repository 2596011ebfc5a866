import { problemOf } from '$lib/api/client'
import type { Draft } from '$lib/machine/draft'
import { forgetFiles, keepFile, type DeviceFile } from '$lib/storage/files'
import { toast } from '$lib/ui/toast.svelte'
import { prepare } from './picture'

const MAX_BYTES = 25 << 20
const MAX_FILES = 20

// Only one photo is decoded at a time.
let line: Promise<unknown> = Promise.resolve()

/** Adds files to a draft at once, so that a prompt that is sent a moment later waits for them. */
export function attach(draft: Draft, picked: Iterable<File>): void {
  for (const original of picked) {
    const { attachments, files } = draft.content
    if (attachments.length + files.length >= MAX_FILES) {
      return toast(`A prompt takes ${MAX_FILES} files at most. Send the others with the next one.`)
    }
    const making = line.then(() => withinLimit(original))
    const file = keepFile(original.name, making)
    draft.change({ files: [...files, file] })
    line = making.catch((error) => {
      if (draft.content.files.some(({ id }) => id === file.id)) detach(draft, file)
      toast(`${file.name} is not attached. ${problemOf(error).detail}`)
    })
  }
}

export function detach(draft: Draft, file: DeviceFile): void {
  draft.change({ files: draft.content.files.filter(({ id }) => id !== file.id) })
  forgetFiles([file])
}

async function withinLimit(original: File): Promise<File> {
  const file = await prepare(original)
  if (file.size > MAX_BYTES) throw new Error('It is over the upload limit of 25 MiB.')
  return file
}
