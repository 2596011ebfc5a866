<!-- @component A move's progress. Once the session is at its new place, that opens. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import { machines } from '$lib/machine/machines.svelte'
  import NextStep from '$lib/ui/NextStep.svelte'
  import { bytes } from '../chat/format'
  import { follow, whereIs } from './machines'

  const { machine, session, pause }: Slots['trouble'] = $props()
  const params = untrack(() => ({ path: { id: session.id } }))
  const move = untrack(() =>
    machine.resource('moves', () => call(machine.api.GET('/api/v1/sessions/{id}/move', { params }))),
  )
  const { moved_to: to } = $derived(session)
  const cancel = () => call(machine.api.DELETE('/api/v1/sessions/{id}/move', { params }))

  $effect(() => {
    if (!to || !machines.get(to.id)?.online) return
    const [from, { id }] = untrack(() => [machine, session] as const)
    whereIs(to).then(
      (there) => there && follow(from, id, there),
      () => {}, // What is here can still be read.
    )
  })
</script>

{#if to}
  {const link = $derived(`${to.url}/app/m/local/s/${encodeURIComponent(to.session)}`)}
  <NextStep
    problem={{ detail: pause.detail, remedy: 'What is here can only be read.' }}
    steps={/^https?:/.test(link)
      ? [{ label: `Open it on ${to.name}`, run: () => open(link, '_blank', 'noopener') }]
      : []}
  />
{:else}
  {const { sent = 0, size = 0, stalled, stage } = $derived({ ...move.value })}
  <NextStep problem={{ detail: pause.detail }} steps={[{ label: 'Cancel the move', run: cancel }]} settled>
    {#if stalled}
      <p>The other machine does not answer. The move goes on when it does.</p>
    {:else if stage === 'committing'}
      <p>All is sent. Its files are being put in place.</p>
    {:else if size > 0}
      <progress value={sent} max={size} aria-label="Sent"></progress>
      <p aria-hidden="true">{bytes(sent)} of {bytes(size)}</p>
    {/if}
  </NextStep>
{/if}

<style>
  progress {
    width: 100%;
  }
</style>
