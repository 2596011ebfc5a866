import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/share/:id': () => import('./Sharing.svelte') },
  slots: {
    sessionDetails: [{ load: () => import('./ShareRow.svelte') }],
    aboveComposer: [{ load: () => import('./Shared.svelte'), when: ({ session }) => !!session.spec.confinement }],
    machineSettings: [{ load: () => import('./LiveLinks.svelte'), order: 20 }],
  },
} satisfies Feature
