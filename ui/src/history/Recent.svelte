<!-- @component The fleet's conversations from terminals, by the repository where the work happened. -->
<script lang="ts">
  import History from '@lucide/svelte/icons/history'
  import Search from '@lucide/svelte/icons/search'
  import { machines } from '$lib/machine/machines.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import ConversationRow from './ConversationRow.svelte'
  import { byRepository } from './groups'
  import { entriesOf, recentOf } from './recent.svelte'

  const FOLDED = 5
  const expanded = $state<Record<string, boolean>>({})
  const groups = $derived(byRepository(entriesOf(machines.all)))
  const silent = $derived(machines.all.filter((machine) => machine.offline || recentOf(machine).list.problem))
  const longer = $derived(machines.all.map(recentOf).filter((recent) => recent.hasMore))
  const looking = $derived(
    machines.all.some((machine) => !silent.includes(machine) && recentOf(machine).list.value?.listing !== false),
  )
</script>

<Screen title="Recent" subtitle="Begun in a terminal">
  {#snippet actions()}<IconButton icon={Search} label="Search" href="/app/search" />{/snippet}
  {#each silent as machine (machine.key)}
    <ProblemNote tone="attention" problem={{ detail: `${machine.name} did not answer.` }} />
  {/each}
  {#each groups as [key, entries] (key)}
    {const shown = $derived(expanded[`:${key}`] ? entries : entries.slice(0, FOLDED))}
    <Group title={key}>
      {#each shown as entry (entry.machine.key + entry.conversation.id)}<ConversationRow {entry} grouped />{/each}
      {#if shown.length < entries.length}
        <Row title="Show {entries.length - shown.length} more" onclick={() => (expanded[`:${key}`] = true)} />
      {/if}
    </Group>
  {:else}
    <Empty icon={History} title={looking ? 'Looking for conversations' : 'Nothing from a terminal yet'}>
      <p>What you do in Claude Code, Codex or OpenCode at the desk shows up here, ready to go on with.</p>
    </Empty>
  {/each}
  {#if longer.length > 0}<Button wide onclick={() => longer.forEach((recent) => recent.more())}>Show older</Button>{/if}
</Screen>
