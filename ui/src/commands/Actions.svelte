<!-- The buttons under a command. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import { Failure, newKey } from '$lib/api/client'
  import type { Snippet } from 'svelte'
  import { enter, runCommand, stop, type Address, type Command } from './api'
  import { Feed } from './feed.svelte'
  import { report } from './words'

  const { address, command, children }: { address: Address; command: Command; children: Snippet } = $props()
  const contained = $derived(!!address.machine.session(address.id)?.spec.contained)
  let confirming = $state(false)
  let busy = $state<string>()

  async function sendToAgent() {
    const all = new Feed(address, 'whole')
    await all.refresh()
    if (all.problem) throw new Failure(all.problem)
    const text = report(all.command ?? command, all.lines)
    address.machine.outbox.add({ key: newKey(), session: address.id, text, quotes: true })
    toast('Sent to the agent.')
  }

  async function act(label: string, work: () => Promise<unknown>) {
    busy = label
    await attempt(work)
    busy = undefined
  }
</script>

{#snippet action(label: string, work: () => Promise<unknown>, name = label)}
  <Button variant="ghost" aria-label={name} busy={busy === label} onclick={() => act(label, work)}>{label}</Button>
{/snippet}

<footer>
  {#if !command.result}
    {@render action('Stop', () => stop(address), 'Stop the command')}
    {@render action('End input', () => enter(address, { end: true }))}
  {:else if !command.owner}
    {@render action('Run again', () => runCommand(address.machine, address.id, command.command))}
    {#if contained}{@render action('Run outside', async () => (confirming = true))}{/if}
  {/if}
  {@render action('Send to agent', sendToAgent)}
  <span></span>
  {@render children()}
</footer>
{#if confirming}
  <Confirm
    open
    title="Run it outside the container?"
    action="Run outside"
    onconfirm={() => runCommand(address.machine, address.id, command.command, true)}
    onclose={() => (confirming = false)}
  >
    This once, it runs as you, with your keys and your network. So does any file of the agent’s that it runs.
  </Confirm>
{/if}

<style>
  footer {
    display: flex;
    flex-wrap: wrap;
    padding-right: var(--s1);
    border-top: 1px solid var(--line);
  }
  footer :global(.button:not(.round)) {
    padding-inline: var(--s3);
    font-size: var(--text-s);
  }
  span {
    flex: 1;
  }
</style>
