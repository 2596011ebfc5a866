<!-- @component Records from when it opens. A recording that could not be transcribed is kept until it closes. -->
<script lang="ts">
  import Mic from '@lucide/svelte/icons/mic'
  import { onMount, tick } from 'svelte'
  import { problemOf } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { record, toWAV, type Recording } from './recorder'
  import { transcribe } from './voice'

  interface Props {
    machine: Machine
    maxSeconds: number
    ontext: (text: string) => void
    onclose: () => void
  }

  const { machine, maxSeconds, ontext, onclose }: Props = $props()
  const task = new Task()
  let recording = $state.raw<Recording>()
  let audio = $state.raw<Blob>()
  let seconds = $state(0)
  let closed = false
  const listening = $derived(recording && !audio)
  const clock = (total: number) => `${Math.floor(total / 60)}:${String(total % 60).padStart(2, '0')}`

  async function listen() {
    recording = await record()
    if (closed) return recording.stop()
    const began = Date.now()
    const timer = setInterval(() => {
      seconds = Math.floor((Date.now() - began) / 1000)
      if (seconds >= maxSeconds) recording?.stop()
    }, 250)
    audio = await recording.audio
    clearInterval(timer)
    if (!closed) await finish()
  }

  const finish = () =>
    task.run(async () => {
      const text = await transcribe(machine, await toWAV(audio!, maxSeconds))
      if (closed) return
      const insert = ontext
      onclose()
      await tick() // The composer cannot take the focus from behind a sheet.
      insert(text)
    })

  onMount(() => {
    listen().catch((error) => (task.problem = problemOf(error)))
    return () => {
      closed = true
      recording?.stop()
    }
  })
</script>

<Sheet open title="Dictate" {onclose}>
  <div class="meter">
    <span class={['ring', { listening }]}><Mic size={32} /></span>
    <span class="clock" role="timer">{clock(seconds)}</span>
    <small role="status">
      {#if listening}Listening, for up to {clock(maxSeconds)}{:else if task.busy}Transcribing{/if}
    </small>
  </div>
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#snippet footer()}
    <Button onclick={onclose}>Discard</Button>
    {#if task.problem && audio}
      <Button variant="primary" onclick={finish}>Try again</Button>
    {:else}
      <Button variant="primary" disabled={!recording} busy={task.busy} onclick={() => recording?.stop()}>Done</Button>
    {/if}
  {/snippet}
</Sheet>

<style>
  .meter {
    display: grid;
    justify-items: center;
    gap: var(--s2);
    padding: var(--s3) 0;
  }
  .ring {
    display: grid;
    place-items: center;
    width: 80px;
    height: 80px;
    border-radius: 50%;
    background: var(--fill);
    color: var(--text-2);
  }
  .listening {
    background: var(--danger-soft);
    color: var(--danger);
  }
  .clock {
    font-size: var(--text-xl);
    font-variant-numeric: tabular-nums;
  }
  small {
    min-height: 1lh;
    color: var(--text-2);
    font-size: var(--text-s);
  }
</style>
