import type { Feature } from '$lib/features/feature'

export default {
  slots: { machineSettings: [{ load: () => import('./Update.svelte'), order: 50 }] },
  start: () => import('./offer').then((module) => module.offerDaily()),
} satisfies Feature
