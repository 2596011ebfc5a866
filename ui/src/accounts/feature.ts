import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/accounts': () => import('./Accounts.svelte') },
  slots: {
    homeBar: [{ load: () => import('./HomeQuota.svelte') }],
    machineSettings: [{ load: () => import('./SettingsLink.svelte'), order: -10 }],
    modelSheet: [{ load: () => import('./SessionChoice.svelte') }],
    trouble: [
      { load: () => import('./Wall.svelte'), when: ({ pause }) => pause.code === 'quota_spent' },
      { load: () => import('./SignInStep.svelte'), when: ({ pause }) => pause.code === 'signed_out' },
    ],
    pauseLine: [{ load: () => import('./WallLine.svelte'), when: ({ pause }) => pause.code === 'quota_spent' }],
  },
} satisfies Feature
