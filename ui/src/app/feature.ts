import type { Feature } from '$lib/features/feature'
import { sessionPattern } from '$lib/paths'

const chat = import.meta.glob('../chat/Chat.svelte')['../chat/Chat.svelte']

export default { screens: chat ? { [sessionPattern]: chat as never } : ({} as never) } satisfies Feature
