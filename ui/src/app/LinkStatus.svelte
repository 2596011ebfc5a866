<!-- @component Says when what is on the screen is only the last known state. -->
<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off'
  import { machines } from '$lib/machine/machines.svelte'
  import { ago } from '$lib/time.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { overview } from '../home/overview.svelte'
  import { here } from './here.svelte'
  import Strip from './Strip.svelte'

  const concerned = $derived(here.machine ? [here.machine] : overview.machines)
  const only = $derived(concerned.length === 1 ? concerned[0] : undefined)
  const since = $derived(Math.max(...concerned.map((machine) => machine.sessions.currentAt)))
</script>

<div role="status">
  {#if concerned.every((machine) => machine.offline)}
    <Strip>
      <CloudOff size={16} />
      <p>
        <b>{machines.several && only ? `${only.name} is offline.` : 'Offline.'}</b>
        {only?.refusal?.detail ?? (since ? `Last updated ${ago(since)}.` : 'Still trying.')}
      </p>
      <Button variant="ghost" onclick={() => concerned.forEach((machine) => machine.wake())}>Reconnect</Button>
    </Strip>
  {/if}
</div>

<style>
  p {
    flex: 1;
    min-width: 0;
    padding: var(--s1) 0;
    overflow-wrap: anywhere;
  }
  b {
    color: var(--text);
    font-weight: 600;
  }
</style>
