<!-- @component The live figures of a machine that the app is connected to. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Facts from './Facts.svelte'
  import Meter from './Meter.svelte'

  const { machine }: { machine: Machine } = $props()
  const refreshEvery = 5000

  // An older version may have neither route, and then shows dashes.
  const vitals = $derived(machine.resource('vitals', () => call(machine.api.GET('/api/v1/machine/vitals'))))
  const found = $derived(machine.resource('agents', () => call(machine.api.GET('/api/v1/agents/installations'))))
  const now = $derived(vitals.value)

  $effect(() => {
    const timer = setInterval(() => document.hidden || vitals.refresh(), refreshEvery)
    return () => clearInterval(timer)
  })

  function space(amount?: Schemas['Space']) {
    if (!amount?.total) return {}
    const gigabytes = amount.free / 2 ** 30
    return { share: 1 - amount.free / amount.total, detail: `${gigabytes.toFixed(gigabytes < 10 ? 1 : 0)} GB free` }
  }

  function uptime(seconds: number) {
    const [days, hours] = [Math.floor(seconds / 86_400), Math.floor(seconds / 3600) % 24]
    return days ? `${days}d ${hours}h` : `${hours}h ${Math.floor(seconds / 60) % 60}m`
  }

  function login({ path, signed_in, problem }: Schemas['Installation']) {
    if (!path) return 'Not installed'
    if (signed_in === undefined) return problem ? 'Does not start' : 'Installed'
    return signed_in ? 'Signed in' : 'Signed out'
  }
</script>

<div class="meters">
  <Meter label="CPU" share={now?.cpu} detail={now && `${now.cores} ${now.cores === 1 ? 'core' : 'cores'}`} />
  <Meter label="Memory" {...space(now?.memory)} />
  <Meter label="Disk" {...space(now?.disk)} />
</div>
<Facts
  facts={[
    ['Load', now?.load?.map((load) => load.toFixed(2)).join(' · ') ?? '–'],
    ['Uptime', now?.uptime_seconds ? uptime(now.uptime_seconds) : '–'],
    ['Connection', now?.path && (now.path === 'direct' ? 'Direct' : 'Relayed')],
    ...(found.value?.installations ?? []).map((agent) => [agent.title, login(agent)] as const),
  ]}
/>

<style>
  .meters {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: var(--s4);
  }
</style>
