<script lang="ts">
  import { machines } from '$lib/machine/machines.svelte'
  import { baseName } from '$lib/session/labels'
  import { ago } from '$lib/time.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { agentTitle, readerPath } from './actions'
  import type { Entry } from './recent.svelte'

  /** `grouped` says that a heading above already names the project. */
  const { entry, grouped }: { entry: Entry; grouped?: boolean } = $props()
  const { machine, conversation } = $derived(entry)
  const facts = $derived([
    ago(conversation.active_at),
    !grouped && baseName(conversation.repository || conversation.working_dir),
    agentTitle(machine, conversation.agent),
    conversation.account,
    machines.several && machine.name,
  ])
</script>

<Row
  title={conversation.title}
  detail={facts.filter(Boolean).join(' · ')}
  href={readerPath(machine, conversation.id)}
/>
