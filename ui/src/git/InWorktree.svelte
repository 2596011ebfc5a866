<script lang="ts">
  import GitBranch from '@lucide/svelte/icons/git-branch'
  import type { Slots } from '$lib/features/feature'
  import Button from '$lib/ui/Button.svelte'
  import { reviewPath, worktreesOf } from './lists'

  const { machine, session }: Slots['aboveComposer'] = $props()

  const list = $derived(worktreesOf(machine))
  const worktree = $derived(list.value?.worktrees.find(({ path }) => `${session.spec.dir}/`.startsWith(`${path}/`)))
</script>

{#if worktree && session.status === 'idle'}
  <Button variant="ghost" icon={GitBranch} href={reviewPath(machine, worktree.id)}>Review and merge</Button>
{/if}
