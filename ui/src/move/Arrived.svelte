<!-- @component An arrival, in the chat. -->
<script lang="ts">
  import Server from '@lucide/svelte/icons/server'
  import type { Event, Schemas } from '$lib/api/types'
  import Banner from '$lib/ui/Banner.svelte'

  const { event }: { event: Event } = $props()
  const { from } = $derived(event.data as Schemas['SessionArrived'])
</script>

<Banner icon={Server}>{from ? `Came from ${from}.` : 'Imported from a bundle.'}</Banner>
