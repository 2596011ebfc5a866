<!-- @component Where the work stands, with one button for the next step and the others in a menu. -->
<script lang="ts">
  import ExternalLink from '@lucide/svelte/icons/external-link'
  import { untrack } from 'svelte'
  import type { Slots } from '$lib/features/feature'
  import { place, router } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Menu, { type MenuItem } from '$lib/ui/Menu.svelte'
  import { Failure } from '$lib/api/client'
  import { toast } from '$lib/ui/toast.svelte'
  import { forgesPath } from '../forges/forges'
  import CommitSheet from './CommitSheet.svelte'
  import Loss from './Loss.svelte'
  import OpenSheet from './OpenSheet.svelte'
  import Progress from './Progress.svelte'
  import PullSheet from './PullSheet.svelte'
  import { labelOf, Shipping, type Request, type Status, type Step } from './shipping.svelte'

  const { machine, session, review }: Slots['changesBar'] = $props()

  const SHEETS: Partial<Record<Step, string>> = {
    commit: 'commit',
    open_pull: 'open',
    merge_pull: 'pull',
    fix_comments: 'pull',
  }
  const id = $derived(session.id)
  const shipping = $derived(new Shipping(machine, id))
  const { status, task } = $derived(shipping)
  const running = $derived(!!status?.run && !status.run.done)
  const working = $derived(session.status !== 'idle' || !!status?.busy)
  const head = $derived(status?.head)
  const sheet = place('ship')
  const close = () => sheet.close()
  let cleaning = $state(false)
  /** With the status as it was shown, which is all that the answer covers. */
  let confirming = $state.raw<{ step: Step; shown: Status }>()

  $effect(() => shipping.askForge())
  $effect(() => {
    void [review.diff, session.status]
    untrack(() => void shipping.resource.refresh())
  })
  $effect(() => {
    void [head, running]
    untrack(() => review.diff && review.stale())
  })

  $effect(() => {
    if (!cleaning || !session.archived || !status || status.run) return
    toast('Cleaned up, and archived.')
    router.go('/', { replace: true })
  })

  function choose(step: Step) {
    task.problem = undefined
    const unnamed = step === 'clean_up' && status?.next !== step && status?.ignored
    if (SHEETS[step]) sheet.show(SHEETS[step])
    else if (step === 'force_push' || step === 'abort' || unnamed) confirming = { step, shown: status! }
    else void take({ step })
  }

  async function take(request: Request) {
    const taken = await shipping.take(request)
    cleaning = taken && request.step === 'clean_up'
    return taken
  }

  async function confirmed() {
    const { step, shown } = confirming!
    if (!(await take({ step, head: shown.head, lease: shown.pushed }))) throw new Failure(task.problem!)
  }

  const items: MenuItem[] = $derived([
    ...(status?.others ?? []).map((step) => ({
      label: labelOf(step, status!),
      danger: step === 'force_push' || step === 'abort',
      onselect: () => choose(step),
    })),
    ...(status?.remote && !status.forge
      ? [{ label: 'Connect its forge', onselect: () => router.go(forgesPath(machine)) }]
      : []),
  ])
</script>

{#if status?.summary}
  <div class="ship" role="group" aria-label="Ship">
    {#if !sheet.open}<Progress {shipping} />{/if}
    {#if status.next === 'clean_up' && status.ignored}
      <p class="note">Clean up also removes what git ignores: {status.ignored.join(', ')}</p>
    {/if}
    <div class="step">
      {#if status.pull}
        <button type="button" class="words" aria-haspopup="dialog" onclick={() => sheet.show('pull')}>
          <b aria-live="polite">{status.summary}</b>
          <small class="truncate">
            <u>Pull request #{status.pull.number}</u>{status.problem ? ' · not current' : ''}
          </small>
        </button>
      {:else}
        <p class="words">
          <b aria-live="polite">{status.summary}</b>
          <small class="truncate">{status.branch}</small>
        </p>
      {/if}
      {#if items.length}<Menu label="Other steps" {items} disabled={running} />{/if}
      {#if working}
        <Button disabled>Agent at work</Button>
      {:else if running}
        <Button variant="primary" busy>{labelOf(status.run!.step, status)}</Button>
      {:else if status.next}
        <Button variant="primary" busy={task.busy} onclick={() => choose(status.next!)}>
          {labelOf(status.next, status)}
        </Button>
      {:else if status.link && !status.forge}
        <Button variant="primary" icon={ExternalLink} href={status.link} target="_blank">Open pull request</Button>
      {/if}
    </div>
  </div>

  {#if sheet.value === 'commit'}
    <CommitSheet {shipping} {status} onclose={close} onpull={() => sheet.show('open')} />
  {:else if sheet.value === 'open'}
    <OpenSheet {shipping} {status} onclose={close} />
  {:else if sheet.value === 'pull' && status.pull}
    <PullSheet {shipping} {status} pull={status.pull} onclose={close} />
  {/if}
  {#if confirming}<Loss {...confirming} onconfirm={confirmed} onclose={() => (confirming = undefined)} />{/if}
{/if}

<style>
  .ship {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
  }
  .step {
    display: flex;
    align-items: center;
    gap: var(--s1);
  }
  .words {
    display: grid;
    flex: 1;
    align-content: center;
    min-width: 0;
    min-height: var(--tap);
    font-size: var(--text-s);
    line-height: 1.3;
    text-align: start;
  }
  b {
    font-weight: 600;
  }
  small,
  .note {
    color: var(--text-2);
    font-size: var(--text-xs);
  }
</style>
