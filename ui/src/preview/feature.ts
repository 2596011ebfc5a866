import type { Feature } from '$lib/features/feature'
import { onLAN } from '../lan/here'

export default {
  slots: {
    aboveComposer: [{ load: () => import('./Cards.svelte'), when: () => !onLAN, order: 10 }],
    sessionDetails: [{ load: () => import('./Dismissed.svelte'), when: () => !onLAN, order: 10 }],
  },
} satisfies Feature
