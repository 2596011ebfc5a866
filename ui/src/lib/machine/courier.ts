import { call } from '../api/client'
import type { Attachment } from '../api/types'
import { readFile, type DeviceFile } from '../storage/files'
import { attachmentsOf } from './draft'
import type { Machine } from './machine.svelte'
import type { Outgoing } from './outbox.svelte'

/** Takes prompts and their files to a machine. Each step is safe to repeat. */
export class Courier {
  #uploads = new Map<string, Promise<Attachment>>()
  #line: Promise<unknown> = Promise.resolve()

  constructor(private machine: Machine) {}

  /** Files go one at a time. Asking for one that is on its way joins that upload. */
  upload(session: string, file: DeviceFile): Promise<Attachment> {
    const key = `${session}/${file.id}`
    let upload = this.#uploads.get(key)
    if (!upload) {
      upload = this.#line.then(async () => {
        const bytes = await readFile(file)
        return this.machine.upload(session, bytes, bytes.name)
      })
      this.#uploads.set(key, upload)
      this.#line = upload.catch(() => this.#uploads.delete(key))
    }
    return upload
  }

  /** Creates a session with its first prompt. With files, which need a session to go to, the prompt is left out. */
  create({ create, text, files, key }: Pick<Outgoing, 'create' | 'text' | 'files' | 'key'>) {
    if (files?.length) return this.machine.createSession(create!, `${key}-session`)
    return this.machine.createSession({ ...create!, prompt: text }, key)
  }

  /** Gives the entry as it is once its session exists and has all of its files. */
  async prepare(entry: Outgoing): Promise<Outgoing> {
    const session = entry.session ?? (await this.create(entry)).session.id
    const files = (entry.files ?? []).map(async (file) => ({
      ...file,
      uploaded: file.uploaded ?? (await this.upload(session, file)),
    }))
    return { ...entry, session, create: undefined, files: await Promise.all(files) }
  }

  deliver(entry: Outgoing): Promise<unknown> {
    if (entry.create) return this.create(entry)
    const params = { path: { id: entry.session! }, header: { 'Idempotency-Key': entry.key } }
    const body = { text: entry.text, attachments: attachmentsOf(entry), quotes: entry.quotes }
    return call(this.machine.api.POST('/api/v1/sessions/{id}/prompts', { params, body }))
  }
}
