<!-- @component One MCP server: its state, its switch, and why it failed. -->
<script lang="ts">
  import type { Schemas } from '$lib/api/types'
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'

  type Action = Schemas['ServerAction']
  const { server, control }: { server: Schemas['ToolServer']; control: (body: Action) => Promise<void> } = $props()

  const STATES = {
    starting: 'Starting',
    connected: 'Connected',
    failed: 'Failed',
    signed_out: 'Not signed in',
    off: 'Off',
  }
  const task = new Task()
  const on = $derived(server.state !== 'off')
  const hint = $derived([STATES[server.state], server.error ?? server.tools?.join(', ')].filter(Boolean).join(' · '))
  const act = (action: Action['action']) => task.run(() => control({ server: server.name, action }))
</script>

<div class="server" role="group" aria-label={server.name}>
  <Switch label={server.name} {hint} checked={on} disabled={task.busy} onchange={(to) => act(to ? 'on' : 'off')} />
  {#if on}
    <div class="rest">
      {#if task.problem}<ProblemNote problem={task.problem} />{/if}
      <Button busy={task.busy} onclick={() => act('reconnect')}>Reconnect</Button>
    </div>
  {/if}
</div>

<style>
  .server {
    overflow-wrap: anywhere;
  }
  .rest {
    display: grid;
    justify-items: start;
    gap: var(--s2);
    padding: 0 var(--s4) var(--s3);
  }
</style>
