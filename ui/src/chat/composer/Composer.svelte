<script lang="ts">
  import { shortcutFor } from '$lib/features/registry'
  import { attempt } from '$lib/ui/toast.svelte'
  import { untrack } from 'svelte'
  import type { Remote } from '../remote'
  import type { Session } from '../wire'
  import Choices from './Choices.svelte'
  import PromptBox from './PromptBox.svelte'
  import { whileTyping } from './typing.svelte'

  const { remote, session, onsend }: { remote: Remote; session: Session; onsend: () => void } = $props()

  const { machine, draft } = untrack(() => remote)

  const catalog = $derived(remote.catalog.value ?? remote.agent)
  const busy = $derived(session.status !== 'idle')
  const automatic = $derived(
    [session.spec.auto_approve_writes && 'edits', session.spec.auto_approve_commands && 'commands'].filter(Boolean),
  )

  // An agent reports its models and commands as it starts, and may add to them in a turn.
  const occasion = $derived(session.process === 'running' && session.status)
  $effect(() => {
    if (occasion) untrack(() => remote.catalog.refresh())
  })

  // Another agent or account may have other models.
  const account = $derived(`${session.spec.agent}/${session.spec.account}`)
  let catalogAccount = untrack(() => account)
  $effect(() => {
    if (account !== catalogAccount) untrack(() => remote.catalog.refresh())
    catalogAccount = account
  })

  const shortcut = $derived(shortcutFor(draft.text))
  let taking = $state(false)

  whileTyping(
    () => draft.text,
    () => (busy || shortcut || machine.offline ? undefined : (session.turn?.number ?? 0)),
    () => machine.api.POST('/api/v1/sessions/{id}/expect', { params: { path: { id: session.id } } }),
  )

  async function take() {
    if (taking) return
    const { text } = draft
    taking = true
    onsend()
    await attempt(async () => {
      await shortcut?.run(machine, session.id, text)
      if (draft.text === text) draft.change({ text: '' })
    })
    taking = false
  }

  function send() {
    machine.outbox.send(session.id, { ...draft.content, text: draft.text.trim() })
    draft.clear()
    onsend()
  }
</script>

<PromptBox
  {machine}
  {draft}
  session={session.id}
  label="Message"
  placeholder={busy ? 'Queue a message' : `Message ${remote.agent?.title ?? 'the agent'}`}
  commands={catalog?.commands}
  findPaths={(query) => remote.paths(query)}
  focus="without touch"
  yolo={session.spec.mode === 'yolo'}
  warning={automatic.length && session.spec.mode !== 'plan' ? `All ${automatic.join(' and ')} run without asking` : ''}
  action={shortcut?.action}
  busy={taking}
  verbatim={!!shortcut}
  onsend={shortcut ? take : send}
>
  {#snippet head()}
    {#if shortcut}<p>{shortcut.hint}</p>{/if}
  {/snippet}
  {#snippet choices()}
    <Choices {remote} {session} {catalog} />
  {/snippet}
</PromptBox>

<style>
  p {
    padding: var(--s2) var(--s4) 0;
    color: var(--text-3);
    font-size: var(--text-xs);
  }
</style>
