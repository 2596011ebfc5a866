<!-- @component The forges that a machine may call, and the way to connect one. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { forgesOf } from './forges'

  const { machine }: { machine: Machine } = $props()

  const KINDS = [
    { value: 'github', label: 'GitHub' },
    { value: 'gitea', label: 'Gitea or Forgejo' },
  ] as const
  const HINTS = {
    github: 'Leave it empty to use the sign-in of gh on the machine. Otherwise it needs the scope repo.',
    gitea: 'It needs to read your user, and to write repositories and issues.',
  }
  const list = $derived(forgesOf(machine))
  const task = new Task()
  let kind = $state<'github' | 'gitea'>('github')
  let url = $state('')
  let token = $state('')
  let leaving = $state<string>()

  async function connect() {
    if (await task.run(() => call(machine.api.POST('/api/v1/forges', { body: { kind, url, token } })))) url = token = ''
  }

  const disconnect = () => call(machine.api.DELETE('/api/v1/forges/{host}', { params: { path: { host: leaving! } } }))
</script>

<Screen title="Forges" subtitle={machine.name}>
  {#if list.problem}<ProblemNote problem={list.problem} />{/if}
  {#if list.value?.forges.length}
    <Group title="Connected">
      {#each list.value.forges as { host, user, from_gh } (host)}
        <Row title={host} detail="As {user}{from_gh ? ', through gh' : ''}">
          <IconButton icon={X} label="Disconnect {host}" onclick={() => (leaving = host)} />
        </Row>
      {/each}
    </Group>
  {/if}
  <Group
    padded
    title="Connect one"
    note="The token stays on the machine, is in no backup, and goes only to this forge."
  >
    <Segmented label="Kind" options={KINDS} value={kind} onchange={(value) => (kind = value)} />
    <Field mono label="Address" placeholder={kind === 'github' ? 'github.com' : 'https://…'} bind:value={url} />
    <Field mono type="password" label="Token" hint={HINTS[kind]} bind:value={token} />
    {#if task.problem}<ProblemNote problem={task.problem} />{/if}
    <Button variant="primary" busy={task.busy} disabled={kind === 'gitea' && !url.trim()} onclick={connect}>
      Connect
    </Button>
  </Group>
</Screen>

<Confirm
  open={!!leaving}
  title="Disconnect {leaving}?"
  action="Disconnect"
  onconfirm={disconnect}
  onclose={() => (leaving = undefined)}
>
  <p>perch forgets its token, and no longer follows its pull requests.</p>
</Confirm>
