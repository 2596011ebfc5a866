<!-- @component The ways on for a session whose quota is spent. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Slots } from '$lib/features/feature'
  import { moment } from '$lib/local-times'
  import { router } from '$lib/router.svelte'
  import { clock, duration } from '$lib/time.svelte'
  import NextStep, { type Step } from '$lib/ui/NextStep.svelte'
  import { otherAgents, switchAgent } from '../handover/agents'
  import { accountsOf, accountsPath, type Account } from './accounts'
  import { billed, wallOf } from './wall'

  const { machine, session, pause, steps }: Slots['trouble'] = $props()
  const { name, ready, others, resets, plan } = $derived(wallOf(machine, session, clock.now))
  const known = $derived(!!(accountsOf(machine).value ?? accountsOf(machine).problem))
  const left = (time: string) => duration(Date.parse(time) - clock.now)

  const choose = (body: Schemas['WallChoice']) => () =>
    call(machine.api.POST('/api/v1/sessions/{id}/wall', { params: { path: { id: session.id } }, body }))
  const move = (to: Account): Step => ({
    label: `Continue on ${to.name}`,
    hint: billed(to) ? 'Billed by use' : undefined,
    run: choose({ action: 'move', account: to.name }),
  })

  // An account that is billed by use is never the first step.
  const ways = $derived.by(() => {
    const all: Step[] = []
    if (ready) all.push(move(ready))
    if (plan)
      all.push({ label: plan.account === name ? 'Stop waiting' : 'Stay here', run: choose({ action: 'cancel' }) })
    all.push(...others.filter((account) => !billed(account)).map(move))
    if (resets && !plan)
      all.push({ label: `Continue at ${moment(resets, clock.now)}`, run: choose({ action: 'wait' }) })
    for (const { name, title } of otherAgents(machine, session.spec.agent))
      all.push({ label: `Continue with ${title}`, run: () => switchAgent(machine, session, name, true) })
    all.push(...steps.slice(0, 1), ...others.filter(billed).map(move))
    if (!others.length) all.push({ label: 'Add an account', run: () => router.go(accountsPath(machine)) })
    return [...all, ...steps.slice(1).filter(({ label }) => label !== 'Continue')]
  })
  // The agent's own words give the reset in the machine's zone, so they show only when nothing better is known.
  const problem = $derived(plan || resets || ready ? undefined : { detail: pause.detail })
</script>

<NextStep {problem} steps={known || machine.offline ? ways : []} settled={!!plan}>
  <!-- A countdown is not read out each second. -->
  {#if plan && plan.account !== name}
    Moving to <b>{plan.account}</b> <span aria-hidden="true">in {left(plan.at)}</span>
  {:else if plan}
    It goes on by itself at <b>{moment(plan.at, clock.now)}</b><span aria-hidden="true">, in {left(plan.at)}</span>.
  {:else if resets}
    The quota resets at <b>{moment(resets, clock.now)}</b><span aria-hidden="true">, in {left(resets)}</span>.
  {:else if ready}
    Ready to go on with <b>{name}</b>.
  {/if}
</NextStep>
