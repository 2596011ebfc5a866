<script lang="ts">
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert'
  import { call, Failure } from '$lib/api/client'
  import type { Problem } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { router } from '$lib/router.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Select from '$lib/ui/Select.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { createShare, sharePath, TIERS, type Share } from './shares'

  interface Props {
    machine: Machine
    id: string
    noPrompting?: Problem
    noEditing?: Problem
  }

  const { machine, id, noPrompting, noEditing }: Props = $props()

  const MEANINGS: [Share['tier'], string][] = [
    ['watch', 'Anyone with the link reads along'],
    ['ask', 'Guests you approve can also prompt. The agent reads the project'],
    ['work', 'Guests you approve can also have it edit the project'],
  ]
  const HOUR = 3600
  const SPANS = [
    { value: HOUR, label: '1 hour' },
    { value: 24 * HOUR, label: '1 day' },
    { value: 7 * 24 * HOUR, label: '1 week' },
    { value: 30 * 24 * HOUR, label: '30 days' },
  ]
  const CAPS = [5, 20, 50, 200].map((value) => ({ value, label: `${value} prompts` }))

  const task = new Task()
  const load = () => call(machine.api.GET('/api/v1/sessions/{id}', { params: { path: { id } } }))
  const loaded = $derived(machine.resource('shares', load))
  const session = $derived(loaded.value)
  let tier = $state<Share['tier']>('watch')
  let seconds = $state(24 * HOUR)
  let turns = $state(20)
  let earlier = $state(false)
  let details = $state(false)
  let wantsFresh = $state(true)
  let wantsWorktree = $state(true)
  const worktree = $derived(tier === 'work' && wantsWorktree && !!session?.repository)
  const fresh = $derived(worktree || (tier !== 'watch' && wantsFresh))

  async function freshSession() {
    const { dir, agent, account, model, effort } = (await load()).spec
    const body = { dir, agent, account, model, effort, mode: 'ask' as const, worktree: worktree ? {} : undefined }
    return (await call(machine.api.POST('/api/v1/sessions', { body }))).session.id
  }

  // Without this check, a link that is refused would leave a fresh session behind.
  async function refuseWhileProgramsRun() {
    const { no_editing } = await call(machine.api.GET('/api/v1/sessions/{id}/share', { params: { path: { id } } }))
    if (no_editing) throw new Failure(no_editing, 422)
  }

  const create = () =>
    task.run(async () => {
      if (tier === 'work' && fresh && !worktree) await refuseWhileProgramsRun()
      const target = fresh ? await freshSession() : id
      try {
        await createShare(machine, target, { tier, seconds, turns, details, from_now: !fresh && !earlier })
      } finally {
        if (fresh) router.go(sharePath(machine, target), { replace: true })
      }
    })
</script>

<Group title="Guests can" note={noPrompting && `${noPrompting.detail} ${noPrompting.remedy ?? ''}`}>
  {#each noPrompting ? MEANINGS.slice(0, 1) : MEANINGS as [value, detail] (value)}
    <Row title={TIERS[value]} {detail} checked={tier === value} onclick={() => (tier = value)} />
  {/each}
</Group>

{#if tier !== 'watch'}
  <Banner tone="attention" icon={TriangleAlert}>
    <p>
      {#if fresh}
        A guest who can prompt can <b>draw out any file in the project</b>, such as <code>.env</code>.
      {:else}
        A guest who can prompt can <b>draw out the earlier conversation</b>, even if the link hides it, and any file in
        the project, such as <code>.env</code>. What they write stays in the agent’s memory for your own turns.
      {/if}
    </p>
    {#if tier === 'work'}
      <p class="more">
        <b>Files that they edit may later be run</b> as you, so read their changes first. They can edit only while no server
        or watcher runs in the folder.
      </p>
    {/if}
  </Banner>
  <Group note="A guest never approves, changes a mode or gets a shell.">
    <Switch
      label="Share a fresh conversation"
      hint="A new session, which knows nothing of this one"
      checked={fresh}
      disabled={worktree}
      onchange={(on) => (wantsFresh = on)}
    />
    {#if tier === 'work' && session?.repository}
      <Switch
        label="In a worktree"
        hint="Their edits stay on a branch until you merge it"
        checked={worktree}
        onchange={(on) => (wantsWorktree = on)}
      />
    {/if}
  </Group>
{/if}

<Group title="They see" note="Prompts and replies, and never costs or your attachments.">
  {#if !fresh}
    <Switch
      label="What has happened so far"
      hint="Otherwise it starts now"
      checked={earlier}
      onchange={(on) => (earlier = on)}
    />
  {/if}
  <Switch
    label="Tool input and output"
    hint="Commands, file contents and thinking. These often hold secrets"
    checked={details}
    onchange={(on) => (details = on)}
  />
</Group>

<div class="limits">
  <Select label="Lasts" options={SPANS} bind:value={seconds} />
  {#if tier !== 'watch'}<Select label="Guests may send" options={CAPS} bind:value={turns} />{/if}
</div>

{#if task.problem}
  <ProblemNote problem={task.problem} />
{:else if noEditing && tier === 'work' && !worktree}
  <ProblemNote problem={noEditing} tone="attention" />
{/if}
<Button variant="primary" wide busy={task.busy} disabled={tier === 'work' && !session} onclick={create}>
  Make a public link
</Button>

<style>
  .more {
    margin-top: var(--s2);
  }
  .limits {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    gap: var(--s3);
  }
</style>
