import { problemOf } from '$lib/api/client'
import type { Problem, Schemas, Session } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { detached } from '$lib/machine/resource.svelte'
import { attempt, toast } from '$lib/ui/toast.svelte'
import { untrack } from 'svelte'
import { SvelteMap } from 'svelte/reactivity'
import { Opened } from './opened.svelte'
import { Remote, type Scope } from './remote'
import type { DiffFile } from './rows'
import type { Place, Review, Selection } from './seam'
import { leave, nameOf, visitTo } from './visit'

/** Comparing again takes at most one part in SHARE of the time. */
const SHARE = 10
const PAUSE_MS = 1000

const versionsOf = (diff?: Schemas['DiffSet']) => diff?.files.map((file) => [file.version, file.current]).join()

/** The state of one session's Changes. */
export class View implements Review {
  diff = $state.raw<Schemas['DiffSet']>()
  problem = $state.raw<Problem>()
  selection = $state.raw<Selection>()
  /** The keys of the lines at which a selection began and ends, also while it is dragged. */
  marked = $state.raw<{ path: string; anchor: string; end: string }>()
  /** What is being scrolled to. */
  target = $state.raw<Pick<Place, 'path'> & Partial<Place>>()
  /** For the scope that is on screen. */
  remote: Remote

  /** Another diff waits for the selection to end. */
  #held = $state(false)
  #scope: Scope = { scope: 'uncommitted' }
  #pins = new SvelteMap<string, Place[]>()
  #unfolded = new SvelteMap<string, boolean>()
  #viewed = new SvelteMap<string, boolean>()
  #opened = new WeakMap<DiffFile, Opened>()
  #noted?: Promise<unknown>
  #arrived = ''
  #caughtUp = false
  /** The session as it was at the last comparison. */
  #visited: Session
  #latest = 0
  /** Marks that have been answered, and that have not. A diff that overlaps one may not have it. */
  #answeredMarks = 0
  #pendingMarks = 0
  #restUntil = 0
  #timer?: ReturnType<typeof setTimeout>

  constructor(
    readonly machine: Machine,
    private current: () => Session,
  ) {
    this.remote = new Remote(machine, this.session.id, this.#scope)
    this.#visited = this.session
    this.arrive()
  }

  get session() {
    return this.current()
  }

  get behind() {
    return this.#held || !!this.diff?.files.some(({ current }) => !current)
  }

  /** Begins a new look, unless this goes on with the last. */
  arrive() {
    const visit = visitTo(this.session)
    this.#arrived = nameOf(this.session)
    this.#noted = visit && Promise.resolve()
    this.#caughtUp = !!visit?.caughtUp
  }

  leave() {
    if (!this.#noted) return
    leave(this.#visited, this.#caughtUp)
    // A turn that ended during the look has been seen too.
    if (nameOf(this.#visited) !== this.#arrived) this.remote.noteLook().catch(() => {})
    this.#arrived = nameOf(this.#visited)
  }

  close() {
    clearTimeout(this.#timer)
    this.#latest++
    this.leave()
  }

  choose(scope: Scope) {
    this.#scope = scope
    this.diff = this.problem = undefined
    this.clearSelection()
    void this.refresh()
  }

  /** Compares again soon. Another diff is not shown under a selection, whose numbers would no longer fit. */
  stale() {
    const waiting = () => (this.marked && this.#held) || this.#restUntil === Infinity
    const compare = () => {
      this.#timer = undefined
      if (waiting()) this.stale()
      else if (!document.hidden) void this.refresh()
    }
    this.#timer ??= setTimeout(compare, waiting() ? PAUSE_MS : this.#restUntil - Date.now())
  }

  async refresh() {
    const [mine, began, marking] = [++this.#latest, Date.now(), this.#answeredMarks]
    const unseen = this.#scope.scope === 'unseen'
    const scope = { ...this.#scope, previous: (unseen && !this.#caughtUp) || undefined }
    const remote = new Remote(this.machine, this.remote.id, scope)
    this.#restUntil = Infinity
    try {
      if (unseen) await this.#noteLook()
      const diff = await remote.diff()
      if (mine !== this.#latest) return
      this.#held = !!this.marked && versionsOf(diff) !== versionsOf(this.diff)
      if (this.#held) return this.stale()
      if (marking === this.#answeredMarks && !this.#pendingMarks) this.#viewed.clear()
      this.remote = new Remote(this.machine, remote.id, { ...scope, turn: diff.turn })
      this.#take(diff)
      if (!document.hidden) this.#noteLook().catch(() => {})
    } catch (error) {
      if (mine === this.#latest) this.problem = problemOf(error)
    } finally {
      if (mine === this.#latest) this.#restUntil = Date.now() + Math.max(PAUSE_MS, SHARE * (Date.now() - began))
    }
  }

  /** Keeps what is open of each file that is as it was, so that it is not drawn again. */
  #take(diff: Schemas['DiffSet']) {
    const known = Object.fromEntries(this.diff?.files.map((file) => [file.version, file]) ?? [])
    for (const file of diff.files) {
      const opened = known[file.version] && this.#opened.get(known[file.version]!)
      if (opened) this.#opened.set(file, opened)
    }
    this.diff = diff
    this.#visited = this.session
    this.problem = undefined
  }

  #noteLook() {
    return (this.#noted ??= this.remote.noteLook().catch((error) => {
      this.#noted = undefined
      throw error
    }))
  }

  async catchUp() {
    await this.remote.noteLook()
    this.#caughtUp = true
    this.clearSelection()
    await this.refresh()
  }

  opened(file: DiffFile) {
    if (!this.#opened.has(file)) {
      const opened = detached(() => new Opened(file))
      this.#opened.set(file, opened)
    }
    return this.#opened.get(file)!
  }

  isViewed = (file: DiffFile) => this.#viewed.get(file.version) ?? !!file.viewed
  isOpen = (file: DiffFile) => this.#unfolded.get(file.path) ?? !(file.fold || this.isViewed(file))
  /** Whether a file must stay drawn, however far off screen it is. */
  holds = ({ path }: DiffFile) => path === this.marked?.path || path === this.target?.path

  setOpen({ path }: DiffFile, open?: boolean) {
    if (open === undefined) this.#unfolded.delete(path)
    else this.#unfolded.set(path, open)
    if (!open && this.marked?.path === path) this.clearSelection()
  }

  async setViewed(file: DiffFile, viewed: boolean) {
    this.#viewed.set(file.version, viewed)
    this.setOpen(file)
    this.#pendingMarks++
    const stored = await attempt(() => this.remote.mark(file.version, viewed).then(() => true))
    if (!stored) this.#viewed.set(file.version, !viewed)
    this.#pendingMarks--
    this.#answeredMarks++
  }

  async revert(file: DiffFile, hunk?: number) {
    const { remote } = this
    const done = await attempt(() => remote.revert(file, hunk))
    const run = () => attempt(() => remote.reverse(done!.change)).then(() => this.refresh())
    if (done) toast(`Reverted ${hunk ? 'a change in ' : ''}${file.path}.`, { label: 'Undo', run })
    this.clearSelection()
    await this.refresh()
  }

  clearSelection() {
    this.marked = this.selection = undefined
  }

  pin(owner: string, places: Place[]) {
    untrack(() => this.#pins.set(owner, places))
  }

  pinsIn({ path, current }: DiffFile) {
    return [...this.#pins.values()].flat().filter((pin) => pin.path === path && (current || pin.side === 'old'))
  }

  reveal(place: Pick<Place, 'path'> & Partial<Place>) {
    const file = this.diff?.files.find(({ path }) => path === place.path)
    if (!file) return false
    if (!this.isOpen(file)) this.setOpen(file, true)
    this.target = { ...place }
    return true
  }
}
