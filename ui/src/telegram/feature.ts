import type { Feature } from '$lib/features/feature'

export default {
  screens: { '/app/m/:machine/telegram': () => import('./Telegram.svelte') },
  slots: { machineSettings: [{ load: () => import('./TelegramLink.svelte') }] },
} satisfies Feature
