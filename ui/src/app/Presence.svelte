<!-- @component Tells the browser and the machine what the person is looking at. It draws nothing. -->
<script lang="ts">
  import { machines } from '$lib/machine/machines.svelte'
  import { titleOf } from '$lib/session/labels'
  import { overview } from '../home/overview.svelte'
  import { here } from './here.svelte'

  let visibilityState = $state(document.visibilityState)
  const visible = $derived(visibilityState === 'visible')
  const { machine, id, session } = $derived(here)
  const unseen = $derived(visible && machine?.online && session?.unread ? session.turn?.number : undefined)

  $effect(() => {
    const count = overview.asks.length
    document.title = (count ? `(${count}) ` : '') + (session ? `${titleOf(session)} · perch` : 'perch')
  })

  $effect(() => {
    const shown = machine
    if (!visible || !shown || !id) return
    shown.show([id])
    return () => shown.show([])
  })

  // A mark that is not cleared now is cleared after the next connect.
  $effect(() => {
    if (unseen !== undefined && id)
      machine?.api.POST('/api/v1/sessions/{id}/seen', { params: { path: { id } } }).catch(() => {})
  })

  $effect(() => {
    const { self } = machines
    if (self.info.value) self.name = self.info.value.name
  })
</script>

<svelte:document bind:visibilityState />
