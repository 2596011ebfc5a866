<!-- @component One project: its sessions and worktrees, and what a new session can start from. -->
<script lang="ts">
  import GitBranch from '@lucide/svelte/icons/git-branch'
  import Plus from '@lucide/svelte/icons/plus'
  import Settings from '@lucide/svelte/icons/settings'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { router } from '$lib/router.svelte'
  import { withTilde } from '$lib/session/folders'
  import { baseName, folderOf } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { plural } from '../chat/format'
  import { reviewPath, worktreesOf } from '../git/lists'
  import { entryOf } from '../home/arrange'
  import Section from '../home/Section.svelte'
  import Offer from './Offer.svelte'
  import { launchPath, projectAt } from './projects'
  import Sources from './Sources.svelte'

  const { machine }: { machine: Machine } = $props()

  const dir = $derived(router.query.get('dir') ?? '~')
  const { value: project, problem } = $derived(projectAt(machine, dir))
  const entries = $derived(
    [...machine.sessions.byId.values()]
      .filter((session) => !session.archived)
      .filter((session) => [folderOf(session), session.repository].some((own) => own === dir || own === project?.dir))
      .map((session) => entryOf(machine, session))
      .sort((a, b) => b.active - a.active),
  )
  const worktrees = $derived(
    worktreesOf(machine).value?.worktrees.filter(({ repository }) => repository === project?.repository) ?? [],
  )
  const settings = $derived(
    [
      project?.worktree && 'A worktree for each task',
      project?.check,
      project?.allowlist && plural(project.allowlist.length, 'allowed call'),
    ].filter(Boolean),
  )
</script>

<Screen title={baseName(dir)} subtitle={withTilde(dir, machine.home.value)}>
  {#if problem}<ProblemNote {problem} />{/if}
  {#if project}
    <Button wide variant="primary" icon={Plus} href={launchPath(machine, dir)}>New session</Button>
    <Offer {machine} {dir} {project} />
    <Group>
      <Row
        icon={Settings}
        title="Settings"
        detail={settings.join(' · ') || 'Agent, worktrees, commands and allowlist'}
        href="{router.path}/settings{router.search}"
      />
    </Group>
    <Section title="Sessions" {entries} />
    {#if worktrees.length}
      <Group title="Worktrees">
        {#each worktrees as { id, branch, base } (id)}
          <Row icon={GitBranch} title={branch} detail="From {base}" href={reviewPath(machine, id)} />
        {/each}
      </Group>
    {/if}
    {#if project.repository}<Sources {machine} {dir} sessions={entries.map(({ session }) => session)} />{/if}
  {/if}
</Screen>
