import type { Attachment } from '../api/types'
import type { DeviceFile } from '../storage/files'
import { stored, type Stored } from '../storage/stored.svelte'

/** A prompt that has not been sent. */
export interface Content {
  text: string
  /** Files that only its session has, such as those of a prompt that came back from the queue. */
  attachments?: Attachment[]
  files?: DeviceFile[]
}

/** The files that the session has so far, each once. */
export function attachmentsOf({ attachments = [], files = [] }: Omit<Content, 'text'>): Attachment[] {
  const all = [...attachments, ...files.flatMap(({ uploaded }) => uploaded ?? [])]
  return [...new Map(all.map((file) => [file.blob, file])).values()]
}

export const notUploaded = ({ files = [] }: Content) => files.filter(({ uploaded }) => !uploaded)

/** What is written and attached but not yet sent. It survives a reload. Drafts with one key share their content. */
export class Draft {
  /** Earlier releases stored the launcher's draft as bare text. */
  readonly #kept: Stored<Content | string>

  constructor(key: string) {
    this.#kept = stored<Content | string>(key, '')
  }

  get content(): Required<Content> {
    const { value } = this.#kept
    return { attachments: [], files: [], ...(typeof value === 'string' ? { text: value } : value) }
  }

  get text(): string {
    return this.content.text
  }

  get empty(): boolean {
    const { text, attachments, files } = this.content
    return !text.trim() && attachments.length + files.length === 0
  }

  /** Storage is full or forbidden, so a reload would lose it. */
  get fragile(): boolean {
    return this.#kept.fragile && !this.empty
  }

  change(part: Partial<Content>): void {
    this.#kept.value = { ...this.content, ...part }
  }

  /** Puts unsent prompts back, ahead of what was written since. */
  restore(prompts: Content[]): void {
    const all = [...prompts, this.content]
    const texts = all.map(({ text }) => text).filter((text) => text.trim())
    this.change({
      text: texts.join('\n\n'),
      attachments: attachmentsOf({ attachments: all.flatMap(({ attachments }) => attachments ?? []) }),
      files: all.flatMap(({ files }) => files ?? []),
    })
  }

  clear(): void {
    this.#kept.value = ''
  }
}

export const draftOf = (machine: { key: string }, session: string) => new Draft(`draft:${machine.key}:${session}`)

export const launcherDraft = () => new Draft('draft:new')

/** A change to a queued prompt that has not been saved. */
export interface Edit {
  id: string
  was: string
  text: string
}

export const editOf = (machine: { key: string }, session: string) =>
  stored<Edit | undefined>(`edit:${machine.key}:${session}`, undefined)
