<!-- @component A pull request's checks and new comments, and its merge. All of the forge's words stay plain text. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check'
  import CircleDashed from '@lucide/svelte/icons/circle-dashed'
  import CircleX from '@lucide/svelte/icons/circle-x'
  import ExternalLink from '@lucide/svelte/icons/external-link'
  import { onMount } from 'svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { plural } from '../chat/format'
  import Revealed from '../chat/tools/Revealed.svelte'
  import type { Request, Shipping, Status } from './shipping.svelte'

  interface Props {
    shipping: Shipping
    status: Status
    pull: NonNullable<Status['pull']>
    onclose: () => void
  }
  const { shipping, status, pull, onclose }: Props = $props()

  const ICONS = { passed: CircleCheck, failed: CircleX, pending: CircleDashed }
  const METHODS = { merge: 'Merge commit', squash: 'Squash', rebase: 'Rebase' }
  const { comments = [], checks = [] } = $derived(pull)
  const merges = $derived([status.next, ...status.others].includes('merge_pull'))
  const problem = $derived(shipping.task.problem ?? status.problem)
  let methods = $state.raw<NonNullable<Request['method']>[]>([])
  let chosen = $state<Request['method']>()

  onMount(async () => {
    shipping.askForge()
    // Without them, the merge takes the repository's default.
    methods = ((await shipping.draft().catch(() => undefined))?.methods ?? []) as typeof methods
  })

  const take = async (request: Request) => (await shipping.take(request)) && onclose()
</script>

{#snippet buttons()}
  {#if merges}
    <Button
      variant={comments.length ? 'secondary' : 'primary'}
      disabled={shipping.task.busy}
      onclick={() => take({ step: 'merge_pull', method: chosen })}
    >
      Merge into {pull.base}
    </Button>
  {/if}
  {#if comments.length}
    <Button
      variant="primary"
      disabled={shipping.task.busy}
      onclick={() => take({ step: 'fix_comments', comments: comments.map(({ id }) => id) })}
    >
      Send to agent
    </Button>
  {/if}
{/snippet}

<Sheet open title="Pull request #{pull.number}" {onclose} footer={merges || comments.length ? buttons : undefined}>
  <Group>
    <Row title={pull.title} detail={status.summary}>
      {#if pull.url}<IconButton icon={ExternalLink} label="Open its page" href={pull.url} target="_blank" />{/if}
    </Row>
    {#each checks as { name, state, detail, url }, at (at)}
      <Row icon={ICONS[state]} danger={state === 'failed'} title="{name}: {state}" detail={detail?.slice(0, 200)}>
        {#if url}<IconButton icon={ExternalLink} label="Open {name}" href={url} target="_blank" />{/if}
      </Row>
    {/each}
  </Group>
  {#if problem}<ProblemNote {problem} />{/if}
  {#if comments.length}
    <Group padded title={plural(comments.length, 'new comment')}>
      {#each comments as { id, author, path, line, text } (id)}
        <div>
          <small><b>{author}</b> {path}{line ? `:${line}` : ''}</small>
          <p><Revealed {text} /></p>
        </div>
      {/each}
    </Group>
  {/if}
  {#if merges && methods.length > 1}
    <Segmented
      label="How to merge"
      options={methods.map((value) => ({ value, label: METHODS[value] }))}
      value={chosen ?? methods[0]!}
      onchange={(method) => (chosen = method)}
    />
  {/if}
</Sheet>

<style>
  small {
    color: var(--text-2);
    overflow-wrap: anywhere;
  }
  p {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
