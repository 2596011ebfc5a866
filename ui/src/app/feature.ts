import type { Feature } from '$lib/features/feature'
import { sessionPattern } from '$lib/paths'
import { preloadSoon } from '$lib/ui/lazy'

const chat = () => import('../chat/Chat.svelte')

export default { screens: { [sessionPattern]: chat }, start: () => preloadSoon(chat) } satisfies Feature
