<script lang="ts">
  import GitFork from '@lucide/svelte/icons/git-fork'
  import type { Slots } from '$lib/features/feature'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { otherAgents } from '../handover/agents'
  import { agentTitle, forkSession } from './actions'

  const { machine, session, turn }: Slots['turnActions'] = $props()
  const { agent: own } = $derived(session.spec)
  const others = $derived(otherAgents(machine, own))
  let busy = $state(false)

  async function fork(agent?: string) {
    if (busy) return
    busy = true
    await attempt(() => forkSession(machine, session.id, turn, agent))
    busy = false
  }
</script>

{#if others.length > 0}
  <Menu
    icon={GitFork}
    label="Fork from here"
    disabled={busy}
    items={[own, ...others.map(({ name }) => name)].map((name) => ({
      label: `Fork with ${agentTitle(machine, name)}`,
      onselect: () => fork(name),
    }))}
  />
{:else}
  <IconButton icon={GitFork} label="Fork from here" {busy} onclick={() => fork()} />
{/if}
