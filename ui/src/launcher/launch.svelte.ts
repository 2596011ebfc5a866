import { call, Failure, newKey } from '$lib/api/client'
import type { Mode, Schemas } from '$lib/api/types'
import { launcherDraft } from '$lib/machine/draft'
import { machines } from '$lib/machine/machines.svelte'
import { sessionPath } from '$lib/paths'
import { router } from '$lib/router.svelte'
import { modes } from '$lib/session/labels'
import { recentFolders } from '$lib/session/recent-folders'
import { stored } from '$lib/storage/stored.svelte'
import { Task } from '$lib/ui/task.svelte'
import { toast } from '$lib/ui/toast.svelte'
import { accountsOf, choicesOf, DEFAULT } from '../accounts/accounts'
import { changeProject, projectAt } from '../projects/projects'

interface Choice {
  dir?: string
  agent?: string
  model?: string
  effort?: string
  mode?: Mode
  worktree?: boolean
  /** The machine's default when the mode was chosen. A new default wins over an older choice. */
  overDefault?: Mode
}

const PROJECT_KEEPS = ['agent', 'model', 'effort', 'mode', 'worktree'] as const

/**
 * What the launcher is about to start. What was just chosen comes first, then the project's settings, then what was
 * last chosen on this machine. Each falls back when it lapses.
 */
export class Launch {
  readonly draft = launcherDraft()
  readonly task = new Task()
  workspace = $state('')
  /** For this one session. */
  title = ''
  checkout = $state<Schemas['NewWorktree']>({})
  #machineKey = stored('launch-machine', 'local')

  readonly machine = $derived(machines.get(this.#machineKey.value) ?? machines.self)
  readonly #remembered = $derived(stored<Choice>(`launch:${this.machine.key}`, {}))
  /** Chosen for this folder since its last session was started. The project gets it with the next. */
  readonly #fresh = $derived(stored<Choice>(`launch-fresh:${this.machine.key}`, {}))
  readonly #defaultMode = $derived(this.machine.settings.value?.default_mode)

  readonly dir = $derived(this.#remembered.value.dir ?? recentFolders(this.machine)[0] ?? '')
  readonly #settings = $derived(this.dir ? projectAt(this.machine, this.dir) : undefined)
  readonly project = $derived(this.#settings?.value)
  readonly #own = $derived(this.#fresh.value.dir === this.dir ? this.#fresh.value : {})
  readonly #choice: Choice = $derived.by(() => {
    const kept = picked(this.project ?? {})
    const ofAgent = kept.agent ? { model: undefined, effort: undefined } : {}
    const overDefault = kept.mode ? this.#defaultMode : this.#remembered.value.overDefault
    return { ...this.#remembered.value, worktree: undefined, ...ofAgent, ...kept, overDefault, ...this.#own }
  })
  readonly agents = $derived(this.machine.agents.value ?? [])
  readonly agent = $derived(
    this.agents.find(({ name }) => name === this.#choice.agent) ??
      this.agents.find(({ problem }) => !problem) ??
      this.agents[0],
  )
  readonly #account = $derived(stored(`account:${this.machine.key}:${this.agent?.name ?? ''}`, DEFAULT))
  readonly #listed = $derived(
    choicesOf(this.machine, this.agent?.name ?? '').find(({ name }) => name === this.#account.value),
  )
  /** Until the list says that it is gone, the choice stands: work must not start on another account by chance. */
  readonly account = $derived(
    this.#account.value === DEFAULT || (accountsOf(this.machine).value && !this.#listed)
      ? undefined
      : this.#account.value,
  )
  /** A provider's models stand in for the agent's own. */
  readonly models = $derived(this.#listed?.models ?? this.agent?.models ?? [])
  readonly model = $derived(
    this.models.find(({ id }) => id === this.#choice.model) ?? this.models.find(({ id }) => id === ''),
  )
  readonly effort = $derived(this.model?.efforts?.find((effort) => effort === this.#choice.effort))
  readonly modes = $derived(
    (this.agent?.modes ?? []).filter(
      (mode): mode is Mode => mode in modes && !(mode === 'auto' && this.model?.no_auto),
    ),
  )
  readonly mode = $derived.by(() => {
    const { mode, overDefault } = this.#choice
    const wanted = (overDefault === this.#defaultMode && mode) || this.#defaultMode
    return wanted && this.modes.includes(wanted) ? wanted : 'ask'
  })
  readonly worktree = $derived(
    !!(this.checkout.from || this.checkout.pull) ||
      (this.#choice.worktree ?? (this.mode === 'contained' && !!this.project?.repository)),
  )

  get request() {
    const { dir, mode, effort, account, workspace, title } = this
    const worktree = this.worktree ? { ...this.checkout } : undefined
    const in_place = (mode === 'contained' && this.#choice.worktree === false) || undefined
    const [agent, model] = [this.agent?.name, this.model?.id]
    return { dir, agent, model, effort, mode, account, workspace, title, worktree, in_place }
  }

  useMachine(key: string) {
    if (key === this.machine.key) return
    this.#machineKey.value = key
    this.#forgetPlace()
    this.task.problem = undefined
  }

  choose(choice: Choice) {
    if (choice.dir && choice.dir !== this.dir) this.#forgetPlace()
    const chosen = { ...choice, ...(choice.mode && { overDefault: this.#defaultMode }) }
    this.#remembered.value = { ...this.#remembered.value, ...chosen }
    this.#fresh.value = { ...this.#own, ...chosen, dir: this.dir }
    this.task.problem = undefined
  }

  useAccount(name: string) {
    this.#account.value = name
    this.task.problem = undefined
  }

  #forgetPlace() {
    this.checkout = {}
    this.workspace = this.title = ''
  }

  /** Adds an issue's text to the draft, where it can be read before it is sent. */
  quoteIssue(number: number) {
    const params = { path: { number }, query: { dir: this.dir } }
    return this.task.run(async () => {
      const { title, prompt } = await call(this.machine.api.GET('/api/v1/project/issues/{number}', { params }))
      this.title = title
      this.draft.change({ text: [this.draft.text.trim(), prompt].filter(Boolean).join('\n\n') })
    })
  }

  /** The paths in the folder that match what was typed after an @. */
  async paths(q: string) {
    if (!this.dir) return []
    const params = { query: { dir: this.dir, q } }
    return (await call(this.machine.api.GET('/api/v1/folders/paths', { params }))).paths
  }

  /** Opens the new session, or leaves it in the outbox if the machine is out of reach. A refusal keeps the draft. */
  start() {
    const from = router.path
    return this.task.run(async () => {
      // Without its settings, work that belongs in a worktree would start in the main checkout.
      if (!this.project && !this.machine.offline) await this.#settings?.refresh()
      const { machine, draft, request: create } = this
      const { text, files } = draft.content
      const entry = { key: newKey(), create, text, files }
      const created = machine.offline ? undefined : await machine.courier.create(entry).catch(unlessPassing)
      if (!created) {
        machine.outbox.add(entry)
        toast(`It is in the outbox, and starts when ${machine.name} is back.`)
      } else if (files.length > 0) {
        machine.outbox.send(created.session.id, entry, entry.key)
      }
      if (created) void this.#remember(create)
      this.#forgetPlace()
      // What was written or attached during the wait stays.
      draft.change({
        text: draft.text === text ? '' : draft.text,
        files: draft.content.files.filter(({ id }) => !files.some((sent) => sent.id === id)),
      })
      if (router.path !== from) return
      router.go(created ? sessionPath(machine, created.session.id) : '/', { replace: from !== '/' })
    })
  }

  /** A model belongs to its agent, so the three are kept together. */
  async #remember({ dir, agent, model = '', effort = '' }: Schemas['NewSession']) {
    const { machine } = this
    const [fresh, own] = [this.#fresh, picked(this.#own)]
    if (Object.keys(own).length === 0) return
    const changes = { ...own, ...((own.agent ?? own.model ?? own.effort) !== undefined && { agent, model, effort }) }
    const chosen = fresh.value
    // If it fails, the choices stay fresh for the next session.
    const saved = await changeProject(machine, dir, changes).catch(() => undefined)
    if (saved && fresh.value === chosen) fresh.value = {}
  }
}

function picked(from: Choice): Choice {
  return Object.fromEntries(PROJECT_KEEPS.filter((key) => from[key] !== undefined).map((key) => [key, from[key]]))
}

function unlessPassing(error: unknown) {
  if (error instanceof Failure && error.passing) return undefined
  throw error
}
