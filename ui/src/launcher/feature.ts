import type { Feature } from '$lib/features/feature'
import { preloadSoon } from '$lib/ui/lazy'

const screen = () => import('./NewSession.svelte')

export default { screens: { '/app/new': screen }, start: () => preloadSoon(screen) } satisfies Feature
