<script lang="ts">
  import Share2 from '@lucide/svelte/icons/share-2'
  import type { Slots } from '$lib/features/feature'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { sharePath } from './shares'
  import { moment } from './words'

  const { machine, session }: Slots['sessionDetails'] = $props()
  const until = $derived(session.spec.confinement?.until)
</script>

<Group>
  <Row
    icon={Share2}
    title="Share"
    detail={until ? `A public link is live until ${moment(until)}` : 'Let someone watch or prompt, by a link'}
    href={sharePath(machine, session.id)}
  />
</Group>
