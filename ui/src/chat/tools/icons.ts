import Bot from '@lucide/svelte/icons/bot'
import FileText from '@lucide/svelte/icons/file-text'
import Globe from '@lucide/svelte/icons/globe'
import ListChecks from '@lucide/svelte/icons/list-checks'
import Pencil from '@lucide/svelte/icons/pencil'
import Search from '@lucide/svelte/icons/search'
import Terminal from '@lucide/svelte/icons/terminal'
import Wrench from '@lucide/svelte/icons/wrench'
import { classOf } from '../transcript/summary'
import type { ToolCall } from '../wire'

const ICONS: Record<string, typeof Wrench> = {
  read: FileText,
  edit: Pencil,
  execute: Terminal,
  search: Search,
  fetch: Globe,
  subagent: Bot,
  todos: ListChecks,
}

export const iconOf = (call: ToolCall) => ICONS[classOf(call)] ?? Wrench
