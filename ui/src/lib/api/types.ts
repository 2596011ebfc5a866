import type { components } from './schema'

export type Schemas = components['schemas']

export type Agent = Schemas['Agent']
export type Ask = Schemas['Ask']
export type Attachment = Schemas['Attachment']
export type Event = Schemas['Event']
export type Problem = Schemas['Problem']
export type Prompt = Schemas['Prompt']
export type Session = Schemas['Session']
export type Mode = Session['spec']['mode']

export type ClientFrame = Schemas['ClientFrame']
export type ServerFrame = Schemas['ServerFrame']
export type DeltaFrame = Schemas['DeltaFrame']
export type EventsFrame = Schemas['EventsFrame']
export type SessionsFrame = Schemas['SessionsFrame']
