import History from '@lucide/svelte/icons/history'
import type { Feature, Slots } from '$lib/features/feature'

const handsOver = ({ machine, session }: Slots['sessionDetails']) =>
  !!session.conversation && !!machine.agents.value?.find(({ name }) => name === session.spec.agent)?.terminal

export default {
  screens: {
    '/app/recent': () => import('./Recent.svelte'),
    '/app/m/:machine/history/:id': () => import('./Reader.svelte'),
  },
  navigation: [{ label: 'Recent from terminals', href: '/app/recent', icon: History }],
  slots: {
    homeEnd: [{ load: () => import('./Latest.svelte'), order: 10 }],
    turnActions: [{ load: () => import('./ForkTurn.svelte') }],
    aboveComposer: [{ load: () => import('./CatchUp.svelte'), when: handsOver }],
    trouble: [{ load: () => import('./InTerminal.svelte'), when: ({ pause }) => pause.owner === 'terminal' }],
    sessionDetails: [{ load: () => import('./Handoff.svelte'), when: handsOver }],
  },
} satisfies Feature
