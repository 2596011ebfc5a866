import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/backups': () => import('./Backups.svelte') },
  slots: {
    home: [{ load: () => import('./HomeNotice.svelte'), order: -5 }],
    machineSettings: [{ load: () => import('./SettingsLink.svelte') }],
  },
} satisfies Feature
