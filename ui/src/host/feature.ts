import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/host': () => import('./Host.svelte') },
  slots: {
    home: [{ load: () => import('./HomeNotice.svelte'), order: -10 }],
    machineSettings: [{ load: () => import('./SettingsLink.svelte') }],
    aboveComposer: [
      {
        load: () => import('./ResumeButton.svelte'),
        when: ({ session }) => !!session.pauses?.some(({ owner }) => owner === 'guard'),
      },
    ],
  },
} satisfies Feature
