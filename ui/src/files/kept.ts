import { stored } from '$lib/storage/stored.svelte'
import type { Folders } from './folders'

/** An edit that has not been saved. A file is in the editor for as long as it has one. */
export interface Edit {
  /** The version of the file that it began with. */
  version: string
  text: string
  /** Where the editor opens. */
  line?: number
}

export const unsavedEdit = (folders: Folders, path: string) =>
  stored<Edit | undefined>(`file-edit:${folders.key}:${path}`, undefined)

export const wrapping = stored('files:wrap', true)
