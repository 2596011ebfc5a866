<!-- The one card for whatever holds a session up. A feature that knows the cause better fills it. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import { firstFiller } from '$lib/features/registry'
  import { router } from '$lib/router.svelte'
  import FolderPicker from '$lib/session/FolderPicker.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import NextStep, { type Step } from '$lib/ui/NextStep.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import CircleAlert from '@lucide/svelte/icons/circle-alert'
  import Hourglass from '@lucide/svelte/icons/hourglass'
  import type { Remote } from '../remote'
  import type { Pause, Session } from '../wire'
  import type { Frame } from './frame'
  import Head from './Head.svelte'
  import { headline, overflowed, remedies } from './remedies'

  const { remote, session, pause, frame }: { remote: Remote; session: Session; pause: Pause; frame: Frame } = $props()

  const failed = $derived(pause.owner === 'trouble')
  const waits = $derived(!failed || pause.code === 'quota_spent' || pause.code === 'arrived')
  const title = $derived(headline(session, pause))
  const steps: Step[] = $derived(
    failed ? remedies(session, pause).map(([action, label]) => ({ label, run: () => remote.resume(action) })) : [],
  )
  const given = $derived({ machine: remote.machine, session, pause, steps })
  const filler = $derived(firstFiller('trouble', given))

  const shorter = $derived([
    ...(remote.catalog.value?.commands?.some(({ name }) => name === 'compact')
      ? [{ label: 'Compact the conversation', run: compact }]
      : []),
    { label: 'Start a new session', run: () => router.go('/app/new') },
  ])

  // Claude Code says when it is the first exchange that is too long, which compacting does not shorten.
  const ordered = $derived(pause.detail.includes('cannot be compacted') ? [...shorter].reverse() : shorter)

  // The remedy names the family that is spent. The default model may be of any.
  const otherModels = $derived(
    (remote.catalog.value?.models ?? [])
      .filter(({ id, title }) => id && id !== session.spec.model && !pause.remedy?.includes(title.split(' ')[0]!))
      .map(({ id, title }) => ({ label: `Continue with ${title}`, run: () => continueWith(id) })),
  )

  async function continueWith(model: string) {
    const from = remote
    await from.change({ model })
    await from.resume('continue')
  }

  let picking = $state(false)

  async function relocate(dir: string) {
    const from = remote
    const next = remedies(session, pause)[0]![0]
    await call(from.machine.api.PATCH('/api/v1/sessions/{id}', { params: { path: { id: from.id } }, body: { dir } }))
    await from.resume(next)
  }

  /** Queued prompts would run first and fail the same way, so they are taken back. */
  async function compact() {
    const from = remote
    if (session.queue?.length) {
      await from.stop()
      toast('Your queued prompts are back in the composer.')
    }
    from.machine.outbox.send(from.id, { text: '/compact' })
  }
</script>

<div class={['card', { waits }]} role="group" aria-label="Problem">
  <Head icon={waits ? Hourglass : CircleAlert} {title} {frame} />
  <div class={['rest', { folded: frame.folded }]}>
    {#if filler}
      <Lazy load={filler.load} props={given} />
    {:else if pause.code === 'model_spent'}
      <NextStep problem={pause} steps={[...otherModels, ...steps]} urgent />
    {:else if pause.code === 'bad_folder'}
      <NextStep
        problem={{ detail: pause.detail, remedy: 'Put it back, or choose its new place.' }}
        steps={[{ label: 'Choose its new place', run: () => (picking = true) }, ...steps]}
        urgent
      />
      <FolderPicker
        machine={remote.machine}
        open={picking}
        onpick={(dir) => attempt(() => relocate(dir))}
        onclose={() => (picking = false)}
      />
    {:else if overflowed(pause)}
      <NextStep
        problem={{ detail: pause.detail, remedy: 'The model cannot take in more. The same prompt would fail again.' }}
        steps={[...ordered, ...steps]}
        urgent
      />
    {:else}
      <NextStep problem={pause} {steps} urgent={failed} />
    {/if}
  </div>
</div>

<style>
  .card,
  .rest {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }
  .card {
    --tone: var(--danger);
    min-height: calc(var(--tap) + 2px);
    max-height: max(var(--viewport-height) * 0.52, 13.5rem);
    border: 1px solid color-mix(in srgb, var(--tone) 55%, var(--line));
    border-radius: var(--radius-l);
    background: var(--surface);
    box-shadow: var(--shadow);
  }
  .waits {
    --tone: var(--attention);
  }
  .folded:not(:has(:global(dialog[open]))) {
    display: none;
  }
</style>
