<!-- @component The ways for a session to leave its machine. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download'
  import Server from '@lucide/svelte/icons/server'
  import type { Slots } from '$lib/features/feature'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { save } from '../chat/files'
  import CopyRow from '../standby/CopyRow.svelte'
  import MoveSheet from './MoveSheet.svelte'

  const { machine, session }: Slots['sessionDetails'] = $props()
  const others = $derived(session.moved_to ? [] : machines.all.filter((other) => other !== machine))
  let to = $state.raw<Machine>()

  const download = () =>
    attempt(async () =>
      save(await machine.blob(`/api/v1/sessions/${session.id}/bundle`), `${session.id.slice(0, 8)}.perch`),
    )
</script>

<Group title="Elsewhere">
  {#each others as other (other.key)}
    <Row
      title="Move to {other.name}"
      detail={other.offline ? 'It is offline' : undefined}
      icon={Server}
      onclick={() => (to = other)}
    />
  {/each}
  <CopyRow {machine} {session} />
  <Row title="Download as a bundle" detail="With its memory, repository and files" icon={Download} onclick={download} />
</Group>
{#if to}<MoveSheet {machine} {session} {to} onclose={() => (to = undefined)} />{/if}
