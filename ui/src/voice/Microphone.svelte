<!-- @component The composer's microphone. With no transcriber, it opens the set-up. -->
<script lang="ts">
  import Mic from '@lucide/svelte/icons/mic'
  import type { Machine } from '$lib/machine/machine.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { toast } from '$lib/ui/toast.svelte'
  import Dictation from './Dictation.svelte'
  import Setup from './Setup.svelte'
  import { voiceOf } from './voice'

  const { machine, insert }: { machine: Machine; insert: (text: string) => void } = $props()

  const voice = $derived(voiceOf(machine))
  let shown = $state<'setup' | 'dictation'>()
  const close = () => (shown = undefined)

  async function open() {
    if (!voice.value || voice.value.problem) await voice.refresh()
    if (voice.value) shown = voice.value.problem ? 'setup' : 'dictation'
    else if (voice.problem) toast(voice.problem.detail)
  }
</script>

<IconButton icon={Mic} label="Dictate" onclick={open} />
{#if shown === 'setup' && voice.value}
  <Setup {machine} status={voice.value} onclose={close} />
{:else if shown === 'dictation' && voice.value}
  <Dictation {machine} maxSeconds={voice.value.max_seconds} ontext={insert} onclose={close} />
{/if}
