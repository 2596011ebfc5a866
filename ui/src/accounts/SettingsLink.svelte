<script lang="ts">
  import UsersRound from '@lucide/svelte/icons/users-round'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { accountsPath } from './accounts'

  const { machine }: { machine: Machine } = $props()
</script>

<Group>
  <Row title="Accounts" detail="Sign-ins, quota and failover" icon={UsersRound} href={accountsPath(machine)} />
</Group>
