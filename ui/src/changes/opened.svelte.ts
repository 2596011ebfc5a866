import { Task } from '$lib/ui/task.svelte'
import type { Remote } from './remote'
import type { DiffFile, Range } from './rows'

/** What has been fetched and expanded of one version of a file. It outlasts scrolling away. */
export class Opened {
  file: DiffFile
  /** The lines of the new side, once some context has been asked for. */
  content = $state.raw<string[]>()
  shown = $state.raw<Range[]>([])
  readonly task = new Task()
  #fetched = $state(false)

  constructor(listed: DiffFile) {
    this.file = $state.raw(listed)
  }

  get whole() {
    const { hunks, added, removed, kind, fold } = this.file
    const wasOverLimit = kind === 'other' && fold
    return this.#fetched || !!hunks || (added + removed === 0 && !wasOverLimit)
  }

  fetch(remote: Remote) {
    return this.task.run(async () => {
      this.file = await remote.file(this.file)
      this.#fetched = true
    })
  }

  fetchContent(remote: Remote) {
    return this.task.run(
      async () => (this.content ??= (await (await remote.content(this.file, 'new')).text()).split('\n')),
    )
  }

  show(remote: Remote, range: Range) {
    this.shown = [...this.shown, range]
    return this.fetchContent(remote)
  }
}
