import type { Feature } from '$lib/features/feature'

export default {
  slots: {
    changesBar: [{ load: () => import('./Bar.svelte') }],
    underLine: [{ load: () => import('./UnderLine.svelte') }],
  },
} satisfies Feature
