import type { Feature } from '$lib/features/feature'

export default {
  slots: {
    aboveComposer: [{ load: () => import('./Cards.svelte'), order: 10 }],
    sessionDetails: [{ load: () => import('./Dismissed.svelte'), order: 10 }],
  },
} satisfies Feature
