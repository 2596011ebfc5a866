import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/agents': () => import('./CustomAgents.svelte') },
  slots: { machineSettings: [{ load: () => import('./CustomAgentsLink.svelte'), order: -1 }] },
} satisfies Feature
