import Columns from '@lucide/svelte/icons/columns-2'
import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/compare': () => import('./Compare.svelte') },
  navigation: [{ label: 'Compare agents', href: '/app/compare', icon: Columns }],
} satisfies Feature
