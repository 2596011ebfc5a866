import Search from '@lucide/svelte/icons/search'
import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/search': () => import('./Search.svelte') },
  navigation: [{ label: 'Search', href: '/app/search', icon: Search, place: 'bar' }],
} satisfies Feature
