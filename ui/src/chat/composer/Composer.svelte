<script lang="ts">
  import { untrack } from 'svelte'
  import type { Remote } from '../remote'
  import type { Session } from '../wire'
  import Choices from './Choices.svelte'
  import PromptBox from './PromptBox.svelte'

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

  // Another account may have other models.
  const account = $derived(session.spec.account)
  let catalogAccount = untrack(() => account)
  $effect(() => {
    if (account !== catalogAccount) untrack(() => remote.catalog.refresh())
    catalogAccount = account
  })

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
  onsend={send}
>
  {#snippet choices()}
    <Choices {remote} {session} {catalog} />
  {/snippet}
</PromptBox>
