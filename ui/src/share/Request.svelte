<script lang="ts">
  import UserPlus from '@lucide/svelte/icons/user-plus'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { decide } from './shares'
  import { spaced } from './words'

  const { machine, id, guest }: { machine: Machine; id: string; guest: Schemas['ShareGuest'] } = $props()
  const answer = (approve: boolean) => attempt(() => decide(machine, id, guest.code, approve))
</script>

<Banner tone="attention" icon={UserPlus}>
  “<bdi>{guest.name}</bdi>” asks to prompt. Anyone with the link can give any name, so approve only if your guest tells
  you the code <b class="mono">{spaced(guest.code)}</b>.
  {#snippet actions()}
    <Button onclick={() => answer(false)}>Refuse</Button>
    <Button variant="primary" onclick={() => answer(true)}>Approve</Button>
  {/snippet}
</Banner>

<style>
  b {
    white-space: nowrap;
  }
</style>
