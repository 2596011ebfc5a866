import type { Feature } from '$lib/features/feature'

export default { slots: { changesTop: [{ load: () => import('./Check.svelte') }] } } satisfies Feature
