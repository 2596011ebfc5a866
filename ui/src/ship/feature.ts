import type { Feature } from '$lib/features/feature'

export default {
  slots: {
    changesBar: [{ load: () => import('./Bar.svelte'), when: ({ session }) => !!session.repository, order: 1 }],
  },
} satisfies Feature
