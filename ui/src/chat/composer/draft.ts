import { stored } from '$lib/storage/stored.svelte'
import type { Attachment } from '../wire'

interface Content {
  text: string
  attachments?: Attachment[]
}

/** What is written and attached but not yet sent. It survives a reload. */
export class Draft {
  readonly #kept: { value: Content }

  constructor(key: string) {
    this.#kept = stored<Content>(key, { text: '' })
  }

  get text(): string {
    return this.#kept.value.text
  }

  set text(text: string) {
    this.#kept.value = { ...this.#kept.value, text }
  }

  get attachments(): Attachment[] {
    return this.#kept.value.attachments ?? []
  }

  set attachments(all: Attachment[]) {
    this.#kept.value = { ...this.#kept.value, attachments: [...new Map(all.map((file) => [file.blob, file])).values()] }
  }

  /** Puts unsent prompts back, ahead of what was written since. */
  restore(prompts: Content[]): void {
    this.text = [...prompts.map(({ text }) => text), this.text].filter((text) => text.trim()).join('\n\n')
    this.attachments = [...prompts.flatMap(({ attachments }) => attachments ?? []), ...this.attachments]
  }

  clear(): void {
    this.#kept.value = { text: '' }
  }
}
