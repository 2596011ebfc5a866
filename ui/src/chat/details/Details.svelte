<!-- All about a session that is not its conversation. -->
<script lang="ts">
  import Slot from '$lib/features/Slot.svelte'
  import { date } from '$lib/time.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import CopyButton from '../CopyButton.svelte'
  import { count, dollars } from '../format'
  import type { Remote } from '../remote'
  import type { Session } from '../wire'
  import Folders from './Folders.svelte'
  import Permissions from './Permissions.svelte'

  const { remote, session, onclose }: { remote: Remote; session: Session; onclose: () => void } = $props()

  const PROCESS = { parked: 'Parked: the next prompt resumes it', starting: 'Starting', running: 'Running' }
  const { context, conversation, spec } = $derived(session)

  function compact() {
    remote.machine.outbox.send(session.id, { text: '/compact' })
    onclose()
  }
</script>

{#snippet waiting()}
  <Banner tone="attention">
    The agent is waiting for your answer.
    {#snippet actions()}<Button onclick={onclose}>Show</Button>{/snippet}
  </Banner>
{/snippet}

<Sheet open title="Session details" {onclose} footer={session.asks?.length ? waiting : undefined}>
  <Permissions {remote} {session} />
  <Folders {remote} {session} />
  <Slot name="sessionDetails" props={{ machine: remote.machine, session }} />
  <Group title="About">
    <Row title="{remote.agent?.title ?? spec.agent} on {remote.machine.name}" detail={PROCESS[session.process]} />
    {#if context?.max}
      <Row title="Context" detail="{count(context.used)} of {count(context.max)} tokens">
        {#if remote.catalog.value?.commands?.some(({ name }) => name === 'compact')}
          <Button onclick={compact}>Compact</Button>
        {/if}
      </Row>
    {/if}
    <Row title="Cost" detail="{dollars(session.cost_usd)} at list price, since {date(session.created_at)}" />
    {#if conversation}
      <Row title="The agent’s conversation" detail={conversation}>
        <CopyButton label="Copy its id" text={() => conversation} />
      </Row>
    {/if}
  </Group>
</Sheet>
