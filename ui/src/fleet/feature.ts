import Server from '@lucide/svelte/icons/server'
import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/machines': () => import('./Machines.svelte') },
  navigation: [{ label: 'Machines', href: '/app/machines', icon: Server }],
  start: () => import('./roster.svelte').then((module) => module.followFleet()),
} satisfies Feature
