import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/s/:id/loop': () => import('./NewLoop.svelte') },
  slots: {
    aboveDock: [{ load: () => import('./LoopBar.svelte') }],
    sessionDetails: [{ load: () => import('./Links.svelte'), order: -10 }],
  },
} satisfies Feature
