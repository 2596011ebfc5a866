import type { Feature } from '$lib/features/feature'

export default {
  events: { command_started: () => import('./Card.svelte') },
  slots: { aboveComposer: [{ load: () => import('./Running.svelte'), order: 9 }] },
  shortcut: {
    // A Markdown picture begins with the same sign.
    matches: (text) => /^\s*!(?!\[[^\]]*\]\()/.test(text),
    action: 'Run',
    hint: 'Runs in this session’s folder. The agent does not see it.',
    run: async (machine, session, text) => (await import('./api')).runTyped(machine, session, text),
  },
} satisfies Feature
