import type { Schemas } from '$lib/api/types'
import type {
  Answer,
  Ask,
  Diff,
  Event,
  KeptPicture,
  Message,
  Prompt,
  Text,
  ToolCall,
  ToolFinished,
  TurnEnded,
} from '../wire'

type Data<Kind> = Extract<Event, { kind: Kind }>['data']

/** One thing that the agent did on the way to its answer: a tool call by id, a thought, or a subagent's prose. */
export type Step = { call: string } | { message: Message }

export type Row = { key: string; seq: number; turn: number } & (
  | { type: 'prompt'; prompt: Prompt }
  | { type: 'unsent'; prompts: Prompt[] }
  | { type: 'prose'; text: Text; open?: boolean; shown?: string[] }
  | { type: 'steps'; steps: Step[] }
  | { type: 'decision'; ask: Ask; answer?: Answer }
  | { type: 'divider'; compacted?: Data<'compacted'>; label: string }
  | { type: 'notice'; notice: Data<'notice'> }
  | { type: 'retry'; retry: Data<'retrying'> }
  | { type: 'end'; ended: TurnEnded; at: string }
  | { type: 'feature'; event: Event }
)

export interface TurnRecord {
  /** False while the turn's beginning is on a page that is not loaded. */
  whole: boolean
  prose: Text[]
  /** The pictures that its replies show. */
  pictures: KeptPicture[]
  diffs: Diff[]
  /** How many more files changed than its snapshots list. */
  more?: number
  /** Changes during the turn that are not its own. */
  apart?: Schemas['FileRemark'][]
  /** What no undo can take back. */
  lost?: Schemas['FileRemark'][]
}

/** What a run of events adds up to. Its parts refer to each other by id, so it can live in a reactive proxy. */
export interface Transcript {
  seq: number
  rows: Row[]
  calls: Record<string, ToolCall>
  results: Record<string, ToolFinished>
  /** A subagent's steps, by the call that started it. */
  nested: Record<string, Step[]>
  /** What a person answered, by call. */
  answers: Record<string, Answer>
  asks: Record<string, Ask>
  items: Record<string, true>
  queued: Record<string, Prompt>
  /** The prompts that reached the agent, by key or else by id. */
  sent: Record<string, true>
  turns: Record<number, TurnRecord>
  /** The runs of turns that the agent no longer remembers. */
  rewound: Data<'rewound'>[]
  /** The call that holds the newest to-do list. */
  todos?: string
}

export function emptyTranscript(): Transcript {
  return {
    seq: 0,
    rows: [],
    calls: {},
    results: {},
    nested: {},
    answers: {},
    asks: {},
    items: {},
    queued: {},
    sent: {},
    turns: {},
    rewound: [],
  }
}

/** A message keeps this key from its first delta on, so its row survives the commit. */
export function proseKey(item: string): string {
  return `prose:${item}`
}

/**
 * Applies one event in place, in constant time, and reads nothing else. It skips repeats, and any other kind unless
 * `drawn` says that a feature draws it.
 */
export function reduce(t: Transcript, event: Event, drawn: (kind: string) => boolean = () => false): Transcript {
  if (event.seq <= t.seq) return t
  t.seq = event.seq
  const at = { key: String(event.seq), seq: event.seq, turn: event.turn }

  switch (event.kind) {
    case 'turn_started': {
      const { prompt } = event.data
      turnOf(t, event).whole = true
      if (prompt) t.sent[prompt.key ?? prompt.id] = true
      t.rows.push(
        prompt ? { ...at, type: 'prompt', prompt } : { ...at, type: 'divider', label: 'The agent went on by itself' },
      )
      break
    }
    case 'prompt_steered':
      t.sent[event.data.prompt.key ?? event.data.prompt.id] = true
      t.rows.push({ ...at, type: 'prompt', prompt: event.data.prompt })
      break
    case 'prompt_queued':
    case 'prompt_edited':
      t.queued[event.data.prompt.id] = event.data.prompt
      break
    case 'prompts_removed': {
      const prompts = event.data.ids.flatMap((id) => t.queued[id] ?? []).filter((prompt) => !prompt.author)
      const last = t.rows.at(-1)
      if (last?.type === 'unsent') last.prompts.push(...prompts)
      else if (prompts.length) t.rows.push({ ...at, type: 'unsent', prompts })
      break
    }
    case 'turn_ended':
      t.rows.push({ ...at, type: 'end', ended: event.data, at: event.at })
      break
    case 'message': {
      const message = event.data
      const key = t.items[message.item] ? at.key : proseKey(message.item)
      t.items[message.item] = true
      if (!message.text.trim()) break
      if (message.thinking || message.parent) {
        stepsOf(t, event, message.parent).push({ message })
      } else {
        const { prose, pictures } = turnOf(t, event)
        const shown = message.pictures && pictures.flatMap(({ blob }) => blob ?? [])
        t.rows.push({ ...at, key, type: 'prose', text: message, shown })
        prose.push(message)
        pictures.push(...(message.pictures ?? []))
      }
      break
    }
    case 'tool_called': {
      const { call } = event.data
      if (!t.calls[call.id]) stepsOf(t, event, call.parent).push({ call: call.id })
      t.calls[call.id] = call
      if (call.todos && !call.parent) t.todos = call.id
      break
    }
    case 'tool_finished': {
      const result = event.data
      const diffs = result.diffs ?? t.calls[result.id]?.diffs ?? []
      if (!result.failed && !t.results[result.id] && !t.calls[result.id]?.draft) turnOf(t, event).diffs.push(...diffs)
      t.results[result.id] = result
      break
    }
    case 'files_changed': {
      // A snapshot has the net change of each file, but not the edits of ignored files or those outside the checkout.
      const { diffs, more, apart, lost } = event.data
      const record = turnOf(t, { ...event, turn: event.data.turn })
      const listed = new Set(diffs.map(({ path }) => path))
      record.diffs = more ? [...diffs] : [...diffs, ...record.diffs.filter(({ path }) => !listed.has(path))]
      Object.assign(record, { more, apart, lost })
      break
    }
    case 'ask_opened':
      if (!event.data.auto) t.asks[event.data.ask.id] = event.data.ask
      break
    case 'ask_closed': {
      const { id, answer } = event.data
      const ask = t.asks[id]
      if (!ask) break
      if (ask.call && answer) t.answers[ask.call.id] = answer
      if (ask.type !== 'tool' || (answer && !answer.allow)) t.rows.push({ ...at, type: 'decision', ask, answer })
      break
    }
    case 'compacted':
      t.rows.push({ ...at, type: 'divider', label: 'Conversation compacted', compacted: event.data })
      break
    case 'cleared':
      t.rows.push({ ...at, type: 'divider', label: 'Conversation cleared' })
      break
    case 'rewound':
      t.rewound.push(event.data)
      t.rows.push({ ...at, type: 'divider', label: 'Rewound in a terminal. The agent forgot the marked turns' })
      break
    case 'retrying': {
      const last = t.rows.at(-1)
      if (last?.type === 'retry') last.retry = event.data
      else t.rows.push({ ...at, type: 'retry', retry: event.data })
      break
    }
    case 'notice':
      t.rows.push({ ...at, type: 'notice', notice: event.data })
      break
    default:
      if (drawn(event.kind)) t.rows.push({ ...at, type: 'feature', event })
  }
  return t
}

/** Whether a row is part of a turn that the agent no longer remembers. What follows a turn's end is not. */
export function isRewound(t: Transcript, { type, turn }: Row): boolean {
  if (type === 'divider' || type === 'notice' || type === 'feature' || type === 'unsent') return false
  return t.rewound.some(({ first_turn, last_turn }) => first_turn <= turn && turn <= last_turn)
}

function turnOf(t: Transcript, event: Event): TurnRecord {
  t.turns[event.turn] ??= { whole: false, prose: [], pictures: [], diffs: [] }
  return t.turns[event.turn] as TurnRecord
}

/** Finds where a step belongs. One whose parent is on an older page stands in the main line until that page loads. */
function stepsOf(t: Transcript, event: Event, parent: string | undefined): Step[] {
  if (parent && t.calls[parent]) {
    t.nested[parent] ??= []
    return t.nested[parent]
  }
  const last = t.rows.at(-1)
  if (last?.type === 'steps') return last.steps
  t.rows.push({ key: String(event.seq), seq: event.seq, turn: event.turn, type: 'steps', steps: [] })
  return stepsOf(t, event, undefined)
}
