import type { Feature } from '$lib/features/feature'

export default {
  slots: {
    composerButtons: [{ load: () => import('./Microphone.svelte') }],
    machineSettings: [{ load: () => import('./VoiceLink.svelte') }],
  },
} satisfies Feature
