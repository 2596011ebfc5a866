import GitBranch from '@lucide/svelte/icons/git-branch'
import type { Session } from '$lib/api/types'
import type { Feature } from '$lib/features/feature'

const mayBeWorktree = ({ session }: { session: Session }) => session.spec.dir.includes('/worktrees/')

export default {
  screens: {
    '/app/worktrees': () => import('./Worktrees.svelte'),
    '/app/m/:machine/worktrees/:id': () => import('./Review.svelte'),
  },
  navigation: [{ label: 'Worktrees', href: '/app/worktrees', icon: GitBranch }],
  slots: {
    launcher: [{ load: () => import('./NewWorktree.svelte'), order: 1 }],
    turnActions: [{ load: () => import('./UndoTurn.svelte') }],
    aboveComposer: [{ load: () => import('./InWorktree.svelte'), when: mayBeWorktree }],
  },
  events: { files_restored: () => import('./Restored.svelte') },
} satisfies Feature
