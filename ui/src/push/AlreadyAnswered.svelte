<!-- @component Says that the ask that a notification led to had been closed before the tap. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check'
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { router } from '$lib/router.svelte'
  import Banner from '$lib/ui/Banner.svelte'

  const { machine, session }: { machine: Machine; session: Session } = $props()
  const named = $derived(router.query.get('ask'))
  /** The turn in which it was found closed. The note goes with the next one. */
  let closedIn = $state<number>()

  // The app's own copy of the session may be from before the ask, so the machine is asked.
  $effect(() => {
    const ask = named
    closedIn = undefined
    untrack(() => call(machine.api.GET('/api/v1/sessions/{id}', { params: { path: { id: session.id } } })))
      .then(({ asks = [], turn }) => {
        if (ask === named && !asks.some(({ id }) => id === ask)) closedIn = turn?.number ?? 0
      })
      .catch(() => {})
  })
</script>

{#if closedIn === (session.turn?.number ?? 0)}
  <Banner icon={CircleCheck}>The ask that you tapped was already answered.</Banner>
{/if}
