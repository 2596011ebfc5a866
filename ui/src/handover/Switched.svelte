<!-- @component A change of agent, in the chat. -->
<script lang="ts">
  import ArrowRightLeft from '@lucide/svelte/icons/arrow-right-left'
  import type { Event, Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { agentTitle } from '../accounts/accounts'
  import { Whole } from '../chat/whole.svelte'

  const { machine, event }: { machine: Machine; event: Event } = $props()
  const { from, to, known, handed } = $derived(event.data as Schemas['AgentSwitched'])
  const told = new Whole(() => handed)
  const title = $derived(agentTitle(machine, to))
  let open = $state(false)

  async function show() {
    if (told.clipped) await told.load()
    open = !told.clipped
  }
</script>

<Banner icon={ArrowRightLeft}>
  {#if known}
    Back with {title}.
  {:else if from.agent === to}
    {title} goes on in a new conversation.
  {:else}
    {title} takes over from {agentTitle(machine, from.agent)}.
  {/if}
  {#snippet actions()}
    {#if handed.text}<Button variant="ghost" busy={told.loading} onclick={show}>What it is told</Button>{/if}
  {/snippet}
</Banner>
<Sheet {open} title="What {title} is told" onclose={() => (open = false)}>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <pre tabindex="0">{told.text}</pre>
</Sheet>

<style>
  pre {
    font: var(--text-xs) / 1.5 var(--mono);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
