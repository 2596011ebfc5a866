import FolderGit from '@lucide/svelte/icons/folder-git-2'
import type { Feature } from '$lib/features/feature'

export default {
  screens: {
    '/app/projects': () => import('./Projects.svelte'),
    '/app/m/:machine/project': () => import('./Project.svelte'),
    '/app/m/:machine/project/settings': () => import('./Settings.svelte'),
    '/app/m/:machine/clone': () => import('./Clone.svelte'),
  },
  navigation: [{ label: 'Projects', href: '/app/projects', icon: FolderGit }],
  slots: { aboveComposer: [{ load: () => import('./CommandButtons.svelte'), order: 10 }] },
} satisfies Feature
