import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/doctor': () => import('./Doctor.svelte') },
  slots: { machineSettings: [{ load: () => import('./DoctorLink.svelte') }] },
} satisfies Feature
