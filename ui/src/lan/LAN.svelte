<!-- @component One machine's LAN door, for its owner. -->
<script lang="ts">
  import KeyRound from '@lucide/svelte/icons/key-round'
  import Lock from '@lucide/svelte/icons/lock'
  import Trash from '@lucide/svelte/icons/trash-2'
  import WifiOff from '@lucide/svelte/icons/wifi-off'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { ago } from '$lib/time.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import Address from './Address.svelte'
  import PINForm from './PINForm.svelte'

  const { machine }: { machine: Machine } = $props()
  const resource = $derived(machine.resource('lan', () => call(machine.api.GET('/api/v1/lan'))))
  const lan = $derived(resource.value)
  const problem = $derived(resource.problem ?? lan?.problem)
  let dialog = $state<'pin' | 'off'>()
  const close = () => (dialog = undefined)

  async function setPIN(pin: string) {
    resource.set(await call(machine.api.PUT('/api/v1/lan', { body: { pin } })))
    close()
  }
  const turnOff = async () => resource.set(await call(machine.api.DELETE('/api/v1/lan')))
  const unlock = () => attempt(() => call(machine.api.POST('/api/v1/lan/unlock')))
  const revoke = (id: string) =>
    attempt(() => call(machine.api.DELETE('/api/v1/lan/devices/{id}', { params: { path: { id } } })))
</script>

<Screen title="LAN access" subtitle={machine.name} back="/app/settings">
  {#if problem}<ProblemNote {problem} />{/if}
  {#if lan?.on}
    {#if lan.locked_until}
      <Banner tone="attention" icon={Lock}>
        After {lan.failures} wrong PINs, none is taken until
        {new Date(lan.locked_until).toLocaleTimeString([], { timeStyle: 'short' })}.
        {#snippet actions()}<Button onclick={unlock}>Unlock</Button>{/snippet}
      </Banner>
    {/if}
    {#if lan.fingerprint && lan.urls.length > 0}<Address urls={lan.urls} fingerprint={lan.fingerprint} />{/if}
    <Group title="Devices">
      {#each lan.devices as { id, name, address, signed_in_at } (id)}
        <Row title={name} detail="{address} · signed in {ago(signed_in_at)}">
          <IconButton icon={Trash} label="Sign {name} out" onclick={() => revoke(id)} />
        </Row>
      {:else}
        <Row title="None has signed in" />
      {/each}
    </Group>
    <Group>
      <Row icon={KeyRound} title="Change the PIN" detail="Signs every device out" onclick={() => (dialog = 'pin')} />
      <Row icon={WifiOff} title="Turn off" danger onclick={() => (dialog = 'off')} />
    </Group>
  {:else if lan}
    <Group
      title="Off"
      padded
      note="Anyone on this machine’s network who has the PIN can run commands as you. Such a device sees this machine only, and gets no notifications or previews."
    >
      <p>Open the app on a device that has no Tailscale, over the same Wi-Fi or cable.</p>
      <PINForm choosing action="Turn on" submit={setPIN} />
    </Group>
  {/if}
</Screen>

<Sheet open={dialog === 'pin'} title="Change the PIN" onclose={close}>
  <PINForm choosing action="Change and sign every device out" submit={setPIN} />
</Sheet>
<Confirm open={dialog === 'off'} title="Turn LAN access off?" action="Turn off" onconfirm={turnOff} onclose={close}>
  Every device is signed out, and the PIN is forgotten.
</Confirm>
