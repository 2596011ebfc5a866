import type { Session } from '../api/types'
import type { Machine } from '../machine/machine.svelte'

export interface DialogRequest {
  machine: Machine
  session: Session
  about: 'title' | 'workspace' | 'archive' | 'delete'
}

/** The app draws this dialog, not the row that asked for it: a row may move or go while a name is being typed. */
class Dialog {
  request = $state.raw<DialogRequest>()
}

export const sessionDialog = new Dialog()
