<!-- @component Leads from a session whose machine is off to its copy, or to where it has gone on. -->
<script lang="ts">
  import type { Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { follow } from '../move/machines'
  import { allCopies, copyPath, shelfOf } from './standby'

  /** With only an id, this device has nothing of the chat, so the copy opens at once. */
  const { machine, session, id: absent }: { machine: Machine; session?: Session; id?: string } = $props()
  const id = $derived(session?.id ?? absent!)
  const kept = $derived(allCopies().find(({ copy, of }) => of === machine && copy.id === id))
  const live = $derived.by(() => {
    for (const other of machines.all.filter(({ online }) => online)) {
      const taken = shelfOf(other).value?.taken.find(
        (one) => one.session === id && machines.get(one.machine) === machine,
      )
      const there = other.session(id)
      if (taken || (!session && there && !there.moved_to)) return { machine: other, id: taken?.as ?? id }
    }
  })

  $effect(() => {
    if (live) follow(machine, id, live)
    else if (kept && !session && router.path === sessionPath(machine, id))
      router.go(copyPath(kept.keeper, id), { replace: true })
  })
</script>

{#if kept}
  <Button wide href={copyPath(kept.keeper, id)}>{machine.name} is off. Open its copy on {kept.keeper.name}</Button>
{/if}
