import type { Feature } from '$lib/features/feature'
import { machines } from '$lib/machine/machines.svelte'
import { router } from '$lib/router.svelte'
import { stored } from '$lib/storage/stored.svelte'

const invited = () =>
  location.protocol === 'https:' && machines.self.sessions.byId.size > 0 && !stored('push:decided', false).value

export default {
  slots: {
    settings: [{ load: () => import('./Notifications.svelte'), order: -10 }],
    home: [{ load: () => import('./Invitation.svelte'), when: invited }],
    aboveDock: [{ load: () => import('./AlreadyAnswered.svelte'), when: () => router.query.has('ask') }],
  },
  start: () => import('./start.svelte').then((module) => module.start()),
} satisfies Feature
