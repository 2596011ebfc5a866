<script lang="ts">
  import GitBranch from '@lucide/svelte/icons/git-branch'
  import { machines } from '$lib/machine/machines.svelte'
  import { baseName } from '$lib/session/labels'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { reviewPath, worktreesOf } from './lists'
</script>

<Screen title="Worktrees">
  {#each machines.all as machine (machine.key)}
    {const { value, problem } = $derived(worktreesOf(machine))}
    <Group title={machine.name}>
      {#each value?.worktrees ?? [] as { id, branch, base, repository, path, stray } (id)}
        <Row
          icon={GitBranch}
          title={branch || baseName(path)}
          detail={stray ? 'Found on disk, with no session' : `${baseName(repository)}, from ${base}`}
          href={reviewPath(machine, id)}
        />
      {:else}
        {#if value}
          <Row title="No worktrees" detail="The branch button in the launcher starts a session in one." />
        {:else}
          <Row title={problem?.detail ?? 'Loading…'} />
        {/if}
      {/each}
    </Group>
  {/each}
</Screen>
