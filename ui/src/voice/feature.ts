import type { Feature } from '$lib/features/feature'

export default {
  slots: {
    promptButtons: [{ load: () => import('./Microphone.svelte') }],
    machineSettings: [{ load: () => import('./VoiceLink.svelte') }],
  },
} satisfies Feature
