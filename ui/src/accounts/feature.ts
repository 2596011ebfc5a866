import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/accounts': () => import('./Accounts.svelte') },
  slots: {
    home: [{ load: () => import('./HomeQuota.svelte'), order: 10 }],
    machineSettings: [{ load: () => import('./SettingsLink.svelte'), order: -10 }],
    launcher: [{ load: () => import('./LauncherChoice.svelte') }],
    composerButtons: [{ load: () => import('./ComposerChoice.svelte'), order: -10 }],
    aboveComposer: [
      {
        load: () => import('./Wall.svelte'),
        when: ({ session }) => !!session.pauses?.some(({ code }) => code === 'quota_spent'),
      },
    ],
  },
} satisfies Feature
