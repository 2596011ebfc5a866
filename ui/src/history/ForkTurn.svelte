<script lang="ts">
  import GitFork from '@lucide/svelte/icons/git-fork'
  import type { Slots } from '$lib/features/feature'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { forkSession } from './actions'

  const { machine, session, turn }: Slots['turnActions'] = $props()
  let busy = $state(false)

  async function onclick() {
    if (busy) return
    busy = true
    await attempt(() => forkSession(machine, session.id, turn))
    busy = false
  }
</script>

<IconButton icon={GitFork} label="Fork from here" {busy} {onclick} />
