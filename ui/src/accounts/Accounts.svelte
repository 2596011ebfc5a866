<script lang="ts">
  import LogIn from '@lucide/svelte/icons/log-in'
  import Plus from '@lucide/svelte/icons/plus'
  import Trash from '@lucide/svelte/icons/trash-2'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { place } from '$lib/router.svelte'
  import ScheduleWarning from '$lib/session/ScheduleWarning.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Menu, { type MenuItem } from '$lib/ui/Menu.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import FailoverOrder from '../handover/FailoverOrder.svelte'
  import { accountsOf, agentTitle, DEFAULT, keyOf, routeOf, type Account } from './accounts'
  import QuotaRow from './QuotaRow.svelte'
  import SignIn from './SignIn.svelte'

  const { machine }: { machine: Machine } = $props()
  const resource = $derived(accountsOf(machine))
  const all = $derived(resource.value?.accounts ?? [])
  const defaults = $derived(all.filter(({ name }) => name === DEFAULT))
  /** Holds "agent/name", or "agent/" for an account that has yet to be named. */
  const sheet = place('sign-in')
  let removing = $state.raw<Account>()

  $effect(() => {
    // Its findings arrive as a change of the list.
    call(machine.api.POST('/api/v1/accounts/check')).catch(() => {})
  })

  function actions(account: Account): MenuItem[] {
    const label = account.login ? 'Go on signing in' : account.signed_in ? 'Sign in again' : 'Sign in'
    const signIn = { label, icon: LogIn, onselect: () => sheet.show(keyOf(account)) }
    const remove = { label: 'Remove', icon: Trash, danger: true, onselect: () => (removing = account) }
    if (account.models) return [remove]
    return account.name === DEFAULT ? [signIn] : [signIn, remove]
  }

  const setFailover = (failover: boolean) =>
    attempt(async () => resource.set(await call(machine.api.PATCH('/api/v1/accounts', { body: { failover } }))))
</script>

<Screen title="Accounts" subtitle={machines.several ? machine.name : undefined} back="/app/settings">
  {#if resource.problem}<ProblemNote problem={resource.problem} />{/if}
  {#each defaults as { agent, problem } (agent)}
    {#if problem && !all.some((account) => account.agent === agent && account.name !== DEFAULT)}
      <Group title={agentTitle(machine, agent)}><Row title="Not installed" /></Group>
    {:else}
      <Group title={agentTitle(machine, agent)}>
        {#each all.filter((account) => account.agent === agent) as account (account.name)}
          <QuotaRow {account} title={account.name}>
            <Menu label="Actions for {account.name}" items={actions(account)} />
          </QuotaRow>
        {/each}
        <Row title="Add an account" icon={Plus} onclick={() => sheet.show(`${agent}/`)} />
      </Group>
    {/if}
  {/each}
  {#if resource.value}
    <Group note="Moving between subscriptions to get past a limit may break a vendor's terms. Check yours first.">
      <Switch
        label="Automatic failover"
        hint="When a quota is spent, announce it, move the session to another account of its agent and send the prompt again, once."
        checked={resource.value.failover}
        onchange={setFailover}
      />
    </Group>
    <FailoverOrder {machine} />
  {/if}
</Screen>

{#if sheet.value && resource.value}<SignIn
    {machine}
    key={sheet.value}
    onkey={(key) => sheet.show(key)}
    onclose={() => sheet.close()}
  />{/if}

<Confirm
  open={!!removing}
  title="Remove {removing?.name}?"
  action="Remove"
  onconfirm={() => removing && call(machine.api.DELETE('/api/v1/accounts/{agent}/{name}', routeOf(removing)))}
  onclose={() => (removing = undefined)}
>
  {removing?.own_dir ? 'It is signed out, and its folder is deleted.' : 'Its folder and its login stay as they are.'}
  Its sessions keep their conversations, and wait for you to choose another account.
  {#if removing}<ScheduleWarning
      {machine}
      needs={(s) => s.agent === removing?.agent && s.account === removing?.name}
    />{/if}
</Confirm>
