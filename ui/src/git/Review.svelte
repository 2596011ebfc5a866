<!-- @component A worktree against its base, with Merge and Discard. -->
<script lang="ts">
  import FileDiff from '@lucide/svelte/icons/file-diff'
  import GitMerge from '@lucide/svelte/icons/git-merge'
  import RefreshCw from '@lucide/svelte/icons/refresh-cw'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { toast } from '$lib/ui/toast.svelte'
  import { plural, relative } from '../chat/format'
  import Files from './Files.svelte'

  const { machine, id }: { machine: Machine; id: string } = $props()

  const params = $derived({ path: { id } })
  const resource = $derived.by(() => {
    const request = { params }
    return machine.resource('worktrees', () => call(machine.api.GET('/api/v1/worktrees/{id}', request)))
  })
  const review = $derived(resource.value)
  const version = $derived(review?.version ?? '')
  const merging = new Task()
  const problem = $derived(merging.problem ?? resource.problem)
  let message = $state('')
  let discarding = $state(false)

  const names = $derived(review?.diffs.map(({ path }) => relative(path, review.path)) ?? [])
  // Changes belongs to a session, and shows only its folder.
  const changesPath = $derived(
    review && !review.missing && machine.session(id)?.spec.dir === review.path
      ? `${sessionPath(machine, id)}?view=changes&scope=branch`
      : undefined,
  )

  const losses = $derived(
    Object.entries({
      'changed file': names,
      'unmerged commit': review?.borrowed ? [] : (review?.commits ?? []),
      'ignored path': review?.ignored ?? [],
      submodule: review?.nested ?? [],
    }).filter(([, lost]) => lost.length > 0),
  )

  async function merge() {
    const request = { params, body: { version, message } }
    if (await merging.run(() => call(machine.api.POST('/api/v1/worktrees/{id}/merge', request)))) toast('Merged.')
    await resource.refresh()
  }

  async function discard() {
    await call(machine.api.POST('/api/v1/worktrees/{id}/discard', { params, body: { version } })).catch((error) => {
      void resource.refresh()
      throw error
    })
    router.go('/', { replace: true })
  }
</script>

<Screen title={review?.branch ?? 'Worktree'} subtitle={review && `Against ${review.base}`}>
  {#snippet actions()}
    <IconButton icon={RefreshCw} label="Compare again" onclick={() => resource.refresh()} />
  {/snippet}

  {#if problem}<ProblemNote {problem} />{/if}
  {#if review}
    {#if review.missing}<Banner tone="attention">Its folder is gone. This is what its branch holds.</Banner>{/if}
    {#if review.nested?.length}
      <Banner tone="attention">Work inside {review.nested.join(', ')} is neither shown nor merged.</Banner>
    {/if}
    {#if review.diffs.length && changesPath}
      <Group>
        <Row
          icon={FileDiff}
          title="Review {plural(review.diffs.length, 'changed file')}"
          detail={names.slice(0, 5).join(', ') + (names.length > 5 ? ', …' : '')}
          href={changesPath}
        />
      </Group>
    {:else if review.diffs.length}
      <Files root={review.path} diffs={review.diffs} />
    {:else}
      <Banner>It has no changes that {review.base} lacks.</Banner>
    {/if}
    {#if review.commits.length}
      <Group title="Commits">
        {#each review.commits as subject, at (at)}<Row title={subject} />{/each}
      </Group>
    {/if}
    {#if review.diffs.length + review.commits.length > 0}
      <Field label="Message for uncommitted work" placeholder="The session's title" bind:value={message} />
      <Button wide variant="primary" icon={GitMerge} busy={merging.busy} onclick={merge}>Merge</Button>
    {/if}
    <Group note={review.path}><Row danger title="Discard the worktree" onclick={() => (discarding = true)} /></Group>
  {:else if !problem}
    <Banner>Comparing…</Banner>
  {/if}
</Screen>

<Confirm
  open={discarding}
  title="Discard the worktree?"
  action="Discard"
  onconfirm={discard}
  onclose={() => (discarding = false)}
>
  <p>
    {review?.borrowed ? 'Its folder is' : 'Its folder and branch are'} removed, and its sessions archived.
    {losses.length ? 'These are lost for good:' : 'No work is lost.'}
  </p>
  {#each losses as [noun, lost] (noun)}
    <p><b>{plural(lost.length, noun)}:</b> {lost.join(', ')}</p>
  {/each}
</Confirm>
