import { call, Failure, newKey } from '$lib/api/client'
import type { Mode, Schemas } from '$lib/api/types'
import type { LaunchOptions } from '$lib/features/feature'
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

interface Choice {
  dir?: string
  agent?: string
  model?: string
  effort?: string
  mode?: Mode
  /** The machine's default when the mode was chosen. A new default wins over an older choice. */
  overDefault?: Mode
}

/** What the launcher is about to start. Choices are remembered for each machine, and fall back when they lapse. */
export class Launch {
  readonly draft = launcherDraft()
  readonly task = new Task()
  workspace = $state('')
  #extras = $state<Record<string, LaunchOptions>>({})
  #machineKey = stored('launch-machine', 'local')

  readonly machine = $derived(machines.get(this.#machineKey.value) ?? machines.self)
  readonly #remembered = $derived(stored<Choice>(`launch:${this.machine.key}`, {}))
  readonly #choice = $derived(this.#remembered.value)
  readonly #defaultMode = $derived(this.machine.settings.value?.default_mode)

  readonly dir = $derived(this.#choice.dir ?? recentFolders(this.machine)[0] ?? '')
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

  useMachine(key: string) {
    if (key === this.machine.key) return
    this.#machineKey.value = key
    this.#extras = {}
    this.workspace = ''
    this.task.problem = undefined
  }

  choose(choice: Choice) {
    if (choice.dir && choice.dir !== this.dir) this.workspace = ''
    this.#remembered.value = { ...this.#choice, ...choice, ...(choice.mode && { overDefault: this.#defaultMode }) }
    this.task.problem = undefined
  }

  useAccount(name: string) {
    this.#account.value = name
    this.task.problem = undefined
  }

  setExtra(field: string, options: LaunchOptions) {
    this.#extras[field] = options
  }

  /** The paths in the folder that match what was typed after an @. */
  async paths(q: string) {
    if (!this.dir) return []
    const params = { query: { dir: this.dir, q } }
    return (await call(this.machine.api.GET('/api/v1/folders/paths', { params }))).paths
  }

  /** Opens the new session, or leaves it in the outbox if the machine is out of reach. A refusal keeps the draft. */
  start() {
    const { machine, dir, mode, effort, account, workspace, draft } = this
    const chosen = { dir, agent: this.agent?.name, model: this.model?.id, effort, mode, account, workspace }
    const create: Schemas['NewSession'] = Object.assign(chosen, ...Object.values(this.#extras))
    const { text, files } = draft.content
    const entry = { key: newKey(), create, text, files }
    const from = router.path

    return this.task.run(async () => {
      const created = machine.offline ? undefined : await machine.courier.create(entry).catch(unlessPassing)
      if (!created) {
        machine.outbox.add(entry)
        toast(`It is in the outbox, and starts when ${machine.name} is back.`)
      } else if (files.length > 0) {
        machine.outbox.send(created.session.id, entry, entry.key)
      }
      // What was written or attached during the wait stays.
      draft.change({
        text: draft.text === text ? '' : draft.text,
        files: draft.content.files.filter(({ id }) => !files.some((sent) => sent.id === id)),
      })
      if (router.path !== from) return
      router.go(created ? sessionPath(machine, created.session.id) : '/', { replace: from !== '/' })
    })
  }
}

function unlessPassing(error: unknown) {
  if (error instanceof Failure && error.passing) return undefined
  throw error
}
