import ChartColumn from '@lucide/svelte/icons/chart-column'
import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/usage': () => import('./Usage.svelte') },
  navigation: [{ label: 'Usage', href: '/app/usage', icon: ChartColumn }],
} satisfies Feature
