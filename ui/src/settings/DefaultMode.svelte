<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Mode } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { modes } from '$lib/session/labels'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { attempt } from '$lib/ui/toast.svelte'

  const { machine }: { machine: Machine } = $props()
  let confirming = $state(false)

  async function set(mode: Mode) {
    const { api, settings } = machine
    settings.set(await call(api.PATCH('/api/v1/settings', { body: { default_mode: mode } })))
  }
</script>

<Group title="Default mode" note="For new sessions on {machine.name}. A session’s mode can be changed at any time.">
  {#each Object.keys(modes) as Mode[] as mode (mode)}
    <Row
      title={modes[mode].label}
      detail={modes[mode].hint}
      danger={mode === 'yolo'}
      checked={mode === machine.settings.value?.default_mode}
      onclick={() => (mode === 'yolo' ? (confirming = true) : attempt(() => set(mode)))}
    />
  {/each}
</Group>
<Confirm
  open={confirming}
  title="Make Yolo the default?"
  action="Use Yolo"
  onconfirm={() => set('yolo')}
  onclose={() => (confirming = false)}
>
  New sessions on {machine.name} will run every command and make every edit without asking you.
</Confirm>
