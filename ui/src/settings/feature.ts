import Settings from '@lucide/svelte/icons/settings'
import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/settings': () => import('./Settings.svelte') },
  navigation: [{ label: 'Settings', href: '/app/settings', icon: Settings, place: 'bar' }],
} satisfies Feature
