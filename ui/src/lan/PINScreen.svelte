<!-- @component What a device sees at the LAN door until it has a cookie. -->
<script lang="ts">
  import KeyRound from '@lucide/svelte/icons/key-round'
  import { call } from '$lib/api/client'
  import { machines } from '$lib/machine/machines.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import Prose from '$lib/ui/Prose.svelte'
  import { deviceName } from '../push/browser'
  import PINForm from './PINForm.svelte'

  async function submit(pin: string) {
    await call(machines.self.api.POST('/api/v1/lan/sign-in', { body: { pin, name: deviceName() } }))
    machines.self.wake()
  }
</script>

<Empty icon={KeyRound} title="Enter this machine’s PIN">
  <p><Prose text="First check that this page’s certificate has the fingerprint that `perch lan` prints." /></p>
  <PINForm action="Sign in" {submit} />
</Empty>
