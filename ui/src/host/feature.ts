import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/host': () => import('./Host.svelte') },
  slots: {
    home: [{ load: () => import('./HomeNotice.svelte'), order: -10 }],
    machineSettings: [{ load: () => import('./SettingsLink.svelte') }],
    trouble: [{ load: () => import('./Guarded.svelte'), when: ({ pause }) => pause.owner === 'guard' }],
  },
} satisfies Feature
