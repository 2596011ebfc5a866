import type { Feature } from '$lib/features/feature'

export default {
  slots: { views: [{ id: 'files', label: 'Files', order: 2, load: () => import('./Files.svelte') }] },
} satisfies Feature
