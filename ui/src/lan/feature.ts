import type { Feature } from '$lib/features/feature'
import { onLAN } from './here'

export default {
  screens: { '/app/m/:machine/lan': () => import('./LAN.svelte') },
  slots: { machineSettings: [{ load: () => import('./SettingsLink.svelte'), when: () => !onLAN, order: 20 }] },
} satisfies Feature
