import GitBranch from '@lucide/svelte/icons/git-branch'
import type { Feature } from '$lib/features/feature'

export default {
  screens: {
    '/app/worktrees': () => import('./Worktrees.svelte'),
    '/app/m/:machine/worktrees/:id': () => import('./Review.svelte'),
  },
  navigation: [{ label: 'Worktrees', href: '/app/worktrees', icon: GitBranch }],
  slots: {
    turnActions: [{ load: () => import('./UndoTurn.svelte') }],
  },
  events: { files_restored: () => import('./Restored.svelte') },
} satisfies Feature
