import { problemOf } from '$lib/api/client'
import { toast } from '$lib/ui/toast.svelte'
import type { Remote } from '../remote'
import { prepare } from './picture'

const MAX_BYTES = 25 << 20
const MAX_FILES = 20

export interface Upload {
  file: File
  failure?: string
}

/** Files on their way to the machine. Each one that arrives joins the draft. */
export class Uploads {
  pending = $state<Upload[]>([])
  #line = Promise.resolve()

  constructor(private readonly remote: Remote) {}

  add(files: Iterable<File>): void {
    for (const file of files) {
      if (this.pending.length + this.remote.draft.attachments.length >= MAX_FILES) {
        return toast(`A prompt takes ${MAX_FILES} files at most. Send the others with the next one.`)
      }
      this.pending.push({ file })
      this.send(this.pending.at(-1)!)
    }
  }

  /** Files go one at a time, so that they keep their order and only one photo is decoded at once. */
  send(upload: Upload): void {
    upload.failure = undefined
    this.#line = this.#line.then(() => this.#upload(upload))
  }

  async #upload(upload: Upload): Promise<void> {
    if (!this.pending.includes(upload)) return
    const { machine, id, draft } = this.remote
    try {
      const file = await prepare(upload.file)
      if (file.size > MAX_BYTES) throw new Error('It is over the upload limit of 25 MiB.')
      const attachment = await machine.upload(id, file, file.name)
      if (this.pending.includes(upload)) draft.attachments = [...draft.attachments, attachment]
      this.remove(upload)
    } catch (error) {
      upload.failure = problemOf(error).detail
    }
  }

  remove(upload: Upload): void {
    this.pending = this.pending.filter((other) => other !== upload)
  }
}
