<script lang="ts">
  import Mic from '@lucide/svelte/icons/mic'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { place } from '$lib/router.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Setup from './Setup.svelte'
  import { voiceOf } from './voice'

  const { machine }: { machine: Machine } = $props()

  const status = $derived(voiceOf(machine).value)
  const sheet = place('voice')
</script>

{#if status}
  <Group>
    <Row
      icon={Mic}
      title="Voice"
      detail={status.problem?.detail ?? `Transcribed by ${status.url ? new URL(status.url).host : 'whisper.cpp'}`}
      onclick={() => sheet.show('setup')}
    />
  </Group>
  {#if sheet.open}<Setup {machine} {status} onclose={() => sheet.close()} />{/if}
{/if}
