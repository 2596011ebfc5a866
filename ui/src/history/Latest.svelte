<!-- @component On Home: the conversations that were last had in a terminal. -->
<script lang="ts">
  import History from '@lucide/svelte/icons/history'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { overview } from '../home/overview.svelte'
  import ConversationRow from './ConversationRow.svelte'
  import { entriesOf } from './recent.svelte'

  const entries = $derived(entriesOf(overview.machines))
  const shown = $derived(entries.slice(0, overview.empty ? 4 : 1))
</script>

{#if shown.length > 0}
  <Group title="Recent from terminals">
    {#each shown as entry (entry.machine.key + entry.conversation.id)}<ConversationRow {entry} />{/each}
    {#if entries.length > shown.length}<Row icon={History} title="Show all" href="/app/recent" />{/if}
  </Group>
{/if}
