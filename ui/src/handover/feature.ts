import type { Feature } from '$lib/features/feature'

export default {
  slots: {
    modelSheet: [{ load: () => import('./AgentRows.svelte'), order: -10 }],
  },
  events: { agent_switched: () => import('./Switched.svelte') },
} satisfies Feature
