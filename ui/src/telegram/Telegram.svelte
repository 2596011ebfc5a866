<!-- @component One machine's bot: its token, who is paired, and what may leave. -->
<script lang="ts">
  import Send from '@lucide/svelte/icons/send'
  import Unplug from '@lucide/svelte/icons/unplug'
  import X from '@lucide/svelte/icons/x'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { telegramOf } from './telegram'
  import Token from './Token.svelte'

  const { machine }: { machine: Machine } = $props()

  const telegram = $derived(telegramOf(machine))
  const status = $derived(telegram.value)
  const problem = $derived(telegram.problem ?? status?.problem)
  const waiting = $derived(status?.people.filter(({ code }) => code) ?? [])
  const paired = $derived(status?.people.filter(({ code }) => !code) ?? [])
  let disconnecting = $state(false)

  const change = (request: Promise<Schemas['TelegramStatus']>) => attempt(async () => telegram.set(await request))
  const approve = (code: string) => change(call(machine.api.POST('/api/v1/telegram/people', { body: { code } })))
  const revoke = (person: string) =>
    change(call(machine.api.DELETE('/api/v1/telegram/people/{person}', { params: { path: { person } } })))
  const allowDetail = (detail: boolean) => change(call(machine.api.PATCH('/api/v1/telegram', { body: { detail } })))
  const disconnect = async () => telegram.set(await call(machine.api.DELETE('/api/v1/telegram/token')))
</script>

<Screen title="Telegram" subtitle={machine.name} back="/app/settings">
  {#if problem}<ProblemNote {problem} />{/if}
  {#if status?.token === 'none' || (status?.token === 'saved' && problem?.code === 'bad_token')}
    <Token {machine} />
  {/if}
  {#if waiting.length > 0}
    <Group
      title="Waiting"
      note="Approve only a code that you have seen in the person’s own chat: anyone can choose any name. A paired person can run commands on {machine.name}."
    >
      {#each waiting as { id, name, code = '' } (id)}
        <Row title={code} detail={name}>
          <Button variant="primary" aria-label="Approve {code}" onclick={() => approve(code)}>Approve</Button>
          <IconButton icon={X} label="Turn down {code}" onclick={() => revoke(id)} />
        </Row>
      {/each}
    </Group>
  {/if}
  {#if status && status.token !== 'none'}
    <Group title="Paired">
      {#each paired as { id, name, at } (id)}
        <Row title={name} detail="Since {new Date(at).toLocaleDateString()}">
          <Button aria-label="Revoke {name}" onclick={() => revoke(id)}>Revoke</Button>
        </Row>
      {:else}
        <Row title="Nobody yet" detail="Write to the bot. It answers with a code, which then shows here." />
      {/each}
    </Group>
    <Group title="What leaves the machine">
      <Switch
        label="Send detail"
        hint="Commands, diffs and the start of each output. When off, Telegram gets the conversation and the names of tools."
        checked={status.detail}
        onchange={allowDetail}
      />
    </Group>
    <Group title="Bot" note={status.token === 'environment' ? 'Its token is set by PERCH_TELEGRAM_TOKEN.' : undefined}>
      {#if status.bot}
        <Row icon={Send} title="@{status.bot}">
          <Button href="https://t.me/{encodeURIComponent(status.bot)}" target="_blank">Open</Button>
        </Row>
      {:else}
        <Row icon={Send} title={problem ? 'Not connected' : 'Connecting'} />
      {/if}
      {#if status.token === 'saved'}
        <Row icon={Unplug} title="Disconnect" danger onclick={() => (disconnecting = true)} />
      {/if}
    </Group>
  {/if}
</Screen>

<Confirm
  open={disconnecting}
  title="Disconnect the bot?"
  action="Disconnect"
  onconfirm={disconnect}
  onclose={() => (disconnecting = false)}
>
  Its token and every pairing are forgotten. Sessions stay as they are.
</Confirm>
