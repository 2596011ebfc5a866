<!-- @component Makes a copy live, and says what it lacks. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import { ago, clock } from '$lib/time.svelte'
  import NextStep, { type Step } from '$lib/ui/NextStep.svelte'
  import { accountsOf, agentTitle, DEFAULT } from '../accounts/accounts'
  import { otherAgents } from '../handover/agents'

  const { machine, copy }: { machine: Machine; copy: Schemas['Copy'] } = $props()
  const source = $derived(machines.get(copy.machine.id))
  const own = $derived(agentTitle(machine, copy.agent))
  const lack = $derived.by(() => {
    const { accounts = [] } = accountsOf(machine).value ?? {}
    const account = accounts.find(({ agent, name }) => agent === copy.agent && name === DEFAULT)
    const agents = machine.agents.value
    if (agents && !agents.some(({ name, problem }) => name === copy.agent && !problem)) return 'is not installed'
    if (account?.signed_in === false) return 'is signed out'
    const resets = account?.quota?.spent && Date.parse(account.quota.resets_at ?? '')
    return account?.quota?.spent && !(resets && resets < clock.now) ? 'has no quota left' : undefined
  })

  const takeOver = (agent?: string) => async () => {
    const [at, params] = [machine, { path: { id: copy.id } }]
    const { session } = await call(at.api.POST('/api/v1/copies/{id}/takeover', { params, body: { agent } }))
    router.go(sessionPath(at, session.id), { replace: true })
  }

  const steps: Step[] = $derived.by(() => {
    if (source?.online && copy.id === copy.session && source.session(copy.id))
      return [{ label: `Open it on ${source.name}`, run: () => router.go(sessionPath(source, copy.id)) }]
    const label = `Continue on ${machine.name} from turn ${copy.turn}`
    const others = otherAgents(machine, copy.agent).map(({ name, title }) => ({
      label: `${label}, with ${title}`,
      run: takeOver(name),
    }))
    return lack ? [...others, { label, run: takeOver() }] : [{ label, run: takeOver() }, ...others]
  })
</script>

<NextStep {steps}>
  <p>
    {#if copy.no_files}
      This copy has no files.
    {:else}
      The files and the agent’s memory are from after turn {copy.turn}, {ago(copy.at)}.
    {/if}
    {#if copy.last_turn > copy.turn + 1}
      The work of turns {copy.turn + 1} to {copy.last_turn} is not included.
    {:else if copy.last_turn > copy.turn}
      Turn {copy.last_turn} was under way: its work is not included.
    {/if}
    {#if lack}{own} {lack} on {machine.name}.{/if}
  </p>
</NextStep>
