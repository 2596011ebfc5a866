<!-- The commands that still run from earlier turns, whose cards may be far up the chat. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import CircleStop from '@lucide/svelte/icons/circle-stop'
  import { stop } from './api'

  const { machine, session }: { machine: Machine; session: Session } = $props()

  const id = $derived(session.id)
  const list = $derived.by(() => {
    const params = { path: { id } }
    return machine.resource('commands', () => call(machine.api.GET('/api/v1/sessions/{id}/commands', { params })))
  })
  const earlier = $derived(list.value?.commands.filter(({ turn }) => turn < (session.turn?.number ?? 0)) ?? [])
</script>

{#each earlier as { id: command, command: text } (command)}
  <div role="group" aria-label="Still running: {text}">
    <small>Running</small>
    <code>{text}</code>
    <IconButton
      icon={CircleStop}
      label="Stop the command"
      onclick={() => attempt(() => stop({ machine, id, command }))}
    />
  </div>
{/each}

<style>
  div {
    display: flex;
    align-items: center;
    gap: var(--s2);
    padding: 0 var(--s1) 0 var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  small {
    color: var(--text-3);
  }
  code {
    flex: 1;
    overflow: hidden;
    font: var(--text-s) var(--mono);
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>
