import type { Prompt } from '../wire'

/** One line that stands for a prompt. */
export function gist({ text, attachments = [] }: Pick<Prompt, 'text' | 'attachments'>): string {
  return [text.trim().slice(0, 200), ...attachments.map((file) => `[${file.name}]`)].join(' ').trim()
}
