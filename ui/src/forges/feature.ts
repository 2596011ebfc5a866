import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/forges': () => import('./Forges.svelte') },
  slots: { machineSettings: [{ load: () => import('./SettingsLink.svelte'), order: -8 }] },
} satisfies Feature
