import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/providers': () => import('./Providers.svelte') },
  slots: { machineSettings: [{ load: () => import('./SettingsLink.svelte'), order: -9 }] },
} satisfies Feature
