import type { Feature } from '$lib/features/feature'
import { sweepFiles } from '$lib/storage/files'
import { preloadSoon } from '$lib/ui/lazy'

const screen = () => import('./NewSession.svelte')

export default {
  screens: { '/app/new': screen },
  start() {
    preloadSoon(screen)
    void sweepFiles()
  },
} satisfies Feature
