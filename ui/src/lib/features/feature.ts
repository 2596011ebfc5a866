import type { LucideIcon } from '@lucide/svelte'
import type { Component } from 'svelte'
import type { Place, Review, Selection } from '../../changes/seam'
import type { Event, Schemas, Session } from '../api/types'
import type { Machine } from '../machine/machine.svelte'
import type { Step } from '../ui/NextStep.svelte'

/** Loads a component on demand: `() => import('./Thing.svelte')`. */
export type Loader<Props extends object> = () => Promise<{ default: Component<Props> }>

interface InSession {
  machine: Machine
  session: Session
}

/** The places where a feature can draw, each with the props that it gets there. */
export interface Slots {
  /** On Home, under the open asks. It pushes the sessions down, so it is for what needs doing. */
  home: Record<string, never>
  /** On Home, after the sessions. */
  homeEnd: Record<string, never>
  /** At the top of Home, before its buttons. */
  homeBar: Record<string, never>
  /** In Settings, about this device or all machines. */
  settings: Record<string, never>
  /** In Settings, about the chosen machine. */
  machineSettings: { machine: Machine }
  sessionDetails: InSession
  /** A view of a session besides its chat. It fills a column, and scrolls by itself. */
  views: InSession
  /** Shown and hidden with the composer. */
  aboveComposer: InSession
  /** Beside Send, in a chat and in the launcher. `insert` writes at the caret. */
  promptButtons: { machine: Machine; insert: (text: string) => void }
  /** Shown whatever the dock holds, so only for what must be read before an ask is answered. */
  aboveDock: InSession
  /** In place of a chat that this device does not have. */
  absentSession: { machine: Machine; id: string }
  /** The first that applies fills the card of a paused session with a NextStep. `steps` are the usual ways on. */
  trouble: InSession & { pause: Schemas['Pause']; steps: Step[] }
  /** The first that applies words a pause in a list of sessions. */
  pauseLine: InSession & { pause: Schemas['Pause'] }
  /** In the sheet of the composer's model chip. */
  modelSheet: InSession
  turnActions: InSession & { turn: number }
  /** A strip above the diff in Changes. */
  changesTop: InSession & { review: Review }
  /** A line of the bar at the bottom of Changes, which is hidden while it is empty. */
  changesBar: InSession & { review: Review }
  /** Under each pinned line of the diff, and under the last of the selection, where `selection` is set. */
  underLine: InSession & { review: Review; place: Place; selection?: Selection }
}

export interface Filler<Props extends object> {
  load: Loader<Props>
  /** Spares loading it where it has nothing to show. It may read reactive state. */
  when?: (props: Props) => boolean
  /** Lower comes first; 0 by default. */
  order?: number
}

/** A tab of the session screen. The tabs show once a session has a view besides its chat. */
export interface View extends Filler<InSession> {
  /** `?view=ID` on a session's path opens it. */
  id: string
  label: string
  /** Keeps the composer under it on a phone. An ask or a problem shows there in any case, folded. */
  composer?: boolean
}

export type FillerOf<Name extends keyof Slots> = Filler<Slots[Name]> & (Name extends 'views' ? View : unknown)

export interface Destination {
  label: string
  href: string
  icon: LucideIcon
  detail?: string
  /** In Home's menu (the default), as a button beside it, or as a row in Settings. */
  place?: 'menu' | 'bar' | 'settings'
}

/** Takes some of what is written in a chat's composer, which then goes to no agent. */
export interface Shortcut {
  matches: (text: string) => boolean
  /** The name of the Send button meanwhile. */
  action: string
  hint: string
  /** The text stays in the composer if this fails. */
  run: (machine: Machine, session: string, text: string) => Promise<unknown>
}

/** The default export of src/<feature>/feature.ts. That file is in the first load, so it imports all else lazily. */
export interface Feature {
  /** By a path under /app/. Each `:name` part becomes a string prop, but `:machine` becomes the Machine. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- the path decides the props
  screens?: Record<string, Loader<any>>
  navigation?: Destination[]
  slots?: { [Name in keyof Slots]?: FillerOf<Name>[] }
  /** Draws more kinds of events in a chat. */
  events?: Record<string, Loader<InSession & { event: Event }>>
  shortcut?: Shortcut
  /** Runs once, after the first screen is drawn. */
  start?: () => unknown
}
