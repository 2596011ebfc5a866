<!-- @component Fetches a session's turns from a terminal when it comes into view. -->
<script lang="ts">
  import { onMount } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'

  const { machine, session }: Slots['aboveComposer'] = $props()

  function catchUp() {
    if (document.hidden || machine.offline) return
    // A failure loses nothing: the next prompt does the same first.
    call(machine.api.POST('/api/v1/sessions/{id}/catch-up', { params: { path: { id: session.id } } })).catch(() => {})
  }
  onMount(catchUp)
</script>

<svelte:document onvisibilitychange={catchUp} />
