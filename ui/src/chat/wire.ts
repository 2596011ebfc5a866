import type { Schemas } from '$lib/api/types'

export type Allowance = Schemas['Allowance'];
export type Answer = Schemas['Answer'];
export type Ask = Schemas['Ask'];
export type Attachment = Schemas['Attachment'];
export type Catalog = Schemas['Catalog'];
export type Changes = Schemas['Changes'];
export type Diff = Schemas['Diff'];
export type Event = Schemas['Event'];
export type Message = Schemas['Message'];
export type Prompt = Schemas['Prompt'];
export type Question = Schemas['Question'];
export type Session = Schemas['Session'];
export type Text = Schemas['Text'];
export type Todo = Schemas['Todo'];
export type ToolCall = Schemas['ToolCall'];
export type ToolFinished = Schemas['ToolFinished'];
export type TurnEnded = Schemas['TurnEnded'];
export type Mode = Session['spec']['mode'];
export type Problem = Schemas['Problem']
export type Agent = Schemas['Agent']
export type ResumeAction = Schemas['Resumption']['action']
export type Model = Schemas['Model']
