<!-- @component A project's open pull requests, issues and branches. Each leads to its session, or starts one. -->
<script lang="ts">
  import CircleDot from '@lucide/svelte/icons/circle-dot'
  import GitBranch from '@lucide/svelte/icons/git-branch'
  import GitPullRequest from '@lucide/svelte/icons/git-pull-request'
  import { call } from '$lib/api/client'
  import type { Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { forgesPath } from '../forges/forges'
  import { launchPath } from './projects'

  const { machine, dir, sessions }: { machine: Machine; dir: string; sessions: Session[] } = $props()

  const SHOWN = 8
  const resource = $derived.by(() => {
    const params = { query: { dir } }
    return machine.resource('forges', () => call(machine.api.GET('/api/v1/project/sources', { params })))
  })
  const { pulls, issues, branches } = $derived(resource.value ?? { pulls: [], issues: [], branches: [] })
  const problem = $derived(resource.problem ?? resource.value?.problem)
  let filter = $state('')

  function goOn(branch: string, from: Record<string, string>) {
    const session = sessions.find((session) => session.branch === branch)
    return session ? sessionPath(machine, session.id) : launchPath(machine, dir, from)
  }

  const groups = $derived([
    {
      name: 'Open pull requests',
      icon: GitPullRequest,
      rows: pulls.map(({ number, title, branch, fork }) => ({
        title: `#${number} ${title}`,
        href: goOn(fork ? `pull-${number}` : branch, { pull: `${number}` }),
      })),
    },
    {
      name: 'Issues',
      icon: CircleDot,
      rows: issues.map(({ number, title }) => ({
        title: `#${number} ${title}`,
        href: launchPath(machine, dir, { issue: `${number}` }),
      })),
    },
    { name: 'Branches', icon: GitBranch, rows: branches.map((from) => ({ title: from, href: goOn(from, { from }) })) },
  ])
</script>

{#if problem}
  <ProblemNote tone={problem.code === 'no_forge' ? 'info' : 'attention'} problem={{ detail: problem.detail }}>
    <Button href={forgesPath(machine)}>Forges</Button>
  </ProblemNote>
{/if}
{#if groups.some(({ rows }) => rows.length > SHOWN)}
  <Field label="Find a pull request, issue or branch" type="search" bind:value={filter} />
{/if}
{#each groups as { name, icon, rows } (name)}
  {const found = $derived(rows.filter(({ title }) => title.toLowerCase().includes(filter.trim().toLowerCase())))}
  {#if found.length}
    <Group title={name} note={found.length > SHOWN ? `And ${found.length - SHOWN} more.` : undefined}>
      {#each found.slice(0, SHOWN) as { title, href } (title)}<Row {icon} {title} {href} />{/each}
    </Group>
  {/if}
{/each}
