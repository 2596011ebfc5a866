import Archive from '@lucide/svelte/icons/archive'
import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/list/:which': () => import('./AllSessions.svelte') },
  slots: { home: [{ load: () => import('./Logins.svelte'), order: -10 }] },
  navigation: [{ label: 'Archived', href: '/app/list/archived', icon: Archive }],
} satisfies Feature
