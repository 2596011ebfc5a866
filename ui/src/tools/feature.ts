import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/s/:id/tools': () => import('./Tools.svelte') },
  slots: { sessionDetails: [{ load: () => import('./ToolsLink.svelte'), order: -10 }] },
} satisfies Feature
