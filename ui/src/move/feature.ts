import type { Feature } from '$lib/features/feature'

export default {
  slots: {
    sessionDetails: [{ load: () => import('./Places.svelte'), order: -5 }],
    trouble: [{ load: () => import('./Moving.svelte'), when: ({ pause }) => /^mov(ed|ing)$/.test(pause.code) }],
  },
  events: { session_arrived: () => import('./Arrived.svelte') },
} satisfies Feature
