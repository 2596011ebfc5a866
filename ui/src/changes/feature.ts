import type { Feature } from '$lib/features/feature'

export default {
  slots: { views: [{ id: 'changes', label: 'Changes', order: 1, load: () => import('./Changes.svelte') }] },
  events: { file_reverted: () => import('./Reverted.svelte') },
} satisfies Feature
