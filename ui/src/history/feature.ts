import History from '@lucide/svelte/icons/history'
import type { Feature } from '$lib/features/feature'
import type { Session } from '$lib/api/types'

const handsOver = ({ session }: { session: Session }) =>
  !!session.conversation && ['claude-code', 'codex', 'opencode'].includes(session.spec.agent)

export default {
  screens: {
    '/app/recent': () => import('./Recent.svelte'),
    '/app/m/:machine/history/:id': () => import('./Reader.svelte'),
  },
  navigation: [{ label: 'Recent from terminals', href: '/app/recent', icon: History }],
  slots: {
    home: [{ load: () => import('./Latest.svelte'), order: 10 }],
    turnActions: [{ load: () => import('./ForkTurn.svelte'), when: handsOver }],
    aboveComposer: [{ load: () => import('./Held.svelte'), when: handsOver }],
    sessionDetails: [{ load: () => import('./Handoff.svelte'), when: handsOver }],
  },
} satisfies Feature
