import type { Feature } from '$lib/features/feature'
import { isContained } from './contain'

export default {
  slots: {
    sessionDetails: [
      { load: () => import('./Reached.svelte'), order: -20, when: ({ session }) => isContained(session) },
    ],
  },
} satisfies Feature
