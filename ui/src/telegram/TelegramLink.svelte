<script lang="ts">
  import Send from '@lucide/svelte/icons/send'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { telegramOf } from './telegram'

  const { machine }: { machine: Machine } = $props()

  const status = $derived(telegramOf(machine).value)
  const detail = $derived.by(() => {
    if (status?.people.some(({ code }) => code)) return 'A pairing code is waiting'
    return status?.problem?.detail ?? (status?.bot ? `@${status.bot}` : 'Drive sessions with Tailscale off')
  })
</script>

<Group>
  <Row icon={Send} title="Telegram" {detail} href="/app/m/{encodeURIComponent(machine.key)}/telegram" />
</Group>
