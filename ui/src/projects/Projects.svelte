<script lang="ts">
  import Download from '@lucide/svelte/icons/download'
  import Folder from '@lucide/svelte/icons/folder'
  import FolderGit from '@lucide/svelte/icons/folder-git-2'
  import { machines } from '$lib/machine/machines.svelte'
  import { projectPath } from '$lib/paths'
  import { withTilde } from '$lib/session/folders'
  import { baseName } from '$lib/session/labels'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { projectsOf } from './projects'
</script>

<Screen title="Projects">
  {#each machines.all as machine (machine.key)}
    {const { value, problem } = $derived(projectsOf(machine))}
    <Group title={machines.several ? machine.name : undefined} note={problem?.detail}>
      <Row icon={Download} title="Clone a repository" href="/app/m/{machine.key}/clone" />
      {#each value?.projects ?? [] as { dir, repository } (dir)}
        <Row
          icon={repository ? FolderGit : Folder}
          title={baseName(dir)}
          detail={withTilde(dir, machine.home.value)}
          href={projectPath(machine, dir)}
        />
      {/each}
    </Group>
  {/each}
</Screen>
