<!-- @component Tokens and cost over every machine. It reads once, and again on request. -->
<script lang="ts">
  import ChartColumn from '@lucide/svelte/icons/chart-column'
  import RefreshCw from '@lucide/svelte/icons/refresh-cw'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { stored } from '$lib/storage/stored.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import { untrack } from 'svelte'
  import { SvelteMap } from 'svelte/reactivity'
  import { count } from '../chat/format'
  import Days from './Days.svelte'
  import { addDays, cost, earlier, sum, today, type Column, type Measure } from './sums'
  import Table from './Table.svelte'

  const PERIODS = ['7', '30', '90', '0'].map((value) => ({ value, label: value === '0' ? 'All' : `${value} days` }))
  const MEASURES = [
    { value: 'cost_usd', label: 'Cost' },
    { value: 'total_tokens', label: 'Tokens' },
  ] as const
  const COLUMNS = ['Day', 'Model', 'Agent', 'Project', 'Machine'].map((label) => ({
    label,
    value: label.toLowerCase() as Column,
  }))
  const period = stored('usage-period', '30')
  const measure = stored<Measure>('usage-measure', 'cost_usd')
  const column = stored<Column>('usage-column', 'model')
  const columns = $derived(COLUMNS.filter(({ value }) => value !== 'machine' || machines.several))
  const grouping = $derived(columns.some(({ value }) => value === column.value) ? column.value : 'model')

  /** By machine. It holds null for one that did not answer. */
  const reports = new SvelteMap<string, Schemas['UsageReport'] | null>()
  const keys = $derived(machines.all.map(({ key }) => key).join())
  let readings = $state(0)

  async function read(machine: Machine, signal: AbortSignal) {
    const params = { query: { zone: Intl.DateTimeFormat().resolvedOptions().timeZone } }
    const report = await call(machine.api.GET('/api/v1/usage', { params, signal })).catch(() => null)
    if (signal.aborted) return
    reports.set(machine.key, report)
    if (report?.scanning) await read(machine, signal)
  }

  $effect(() => {
    void [keys, readings]
    const abort = new AbortController()
    untrack(() => machines.all.forEach((machine) => void read(machine, abort.signal)))
    return () => abort.abort()
  })

  const answers = $derived(machines.all.map(({ key, name }) => ({ name, report: reports.get(key) })))
  const silent = $derived(answers.filter(({ report }) => report === null).map(({ name }) => name))
  const pending = $derived(
    answers.filter(({ report }) => report === undefined || report?.scanning).map(({ name }) => name),
  )
  const problems = $derived(
    answers.flatMap(({ name, report }) => report?.problems.map((text) => `${name}: ${text}`) ?? []),
  )
  const sources = $derived(
    new Set(answers.flatMap(({ report }) => report?.price_sources.map(({ name, date }) => `${name} (${date})`) ?? [])),
  )
  const all = $derived(
    answers.flatMap(({ name, report }) => report?.rows.map((row) => ({ ...row, machine: name })) ?? []),
  )

  const days = $derived(Number(period.value))
  const from = $derived(
    days
      ? addDays(today(), 1 - days)
      : all.reduce((first, { day }) => (day < first ? day : first), addDays(today(), -6)),
  )
  const rows = $derived(all.filter(({ day }) => day >= from))
  const total = $derived(sum(rows))
  const before = $derived(days && !pending.length ? earlier(all, from, days) : undefined)
</script>

<Screen title="Usage">
  {#snippet actions()}
    <IconButton icon={RefreshCw} label="Read again" onclick={() => readings++} />
  {/snippet}

  <Segmented wrap label="Period" options={PERIODS} value={period.value} onchange={(value) => (period.value = value)} />
  {#if silent.length}
    <Banner tone="attention">{silent.join(', ')} did not answer, so the totals may be too low.</Banner>
  {/if}
  {#if pending.length}<Banner>Still reading {pending.join(', ')}…</Banner>{/if}
  {#if problems.length}
    <Banner tone="attention">
      {#each problems as problem, at (at)}<p class="problem">{problem}</p>{/each}
    </Banner>
  {/if}

  {#if rows.length}
    <Group padded>
      <div>
        <p class="total"><b>{cost(total)}</b> {count(total.total_tokens)} tokens</p>
        <p class="note">
          The cost at list price, not a bill. Codex and OpenCode keep no record of the calls that name a conversation.
          {#if total.unpriced_tokens}It leaves out {count(total.unpriced_tokens)} tokens that have no known price.{/if}
          {#if before}The {days} days before: {cost(before)}, {count(before.total_tokens)} tokens.{/if}
        </p>
      </div>
      <Days {rows} {from} to={today()} measure={measure.value} />
      <Segmented
        wrap
        label="Chart"
        options={MEASURES}
        value={measure.value}
        onchange={(value) => (measure.value = value)}
      />
    </Group>
    <Segmented wrap label="Group by" options={columns} value={grouping} onchange={(value) => (column.value = value)} />
    <Table {rows} column={grouping} measure={measure.value} />
    <p class="note">Prices: {[...sources].join('; ')}. A prices.txt in a machine's data folder overrides them.</p>
  {:else if !pending.length}
    <Empty icon={ChartColumn} title="No records in this period" />
  {/if}
</Screen>

<style>
  p {
    margin: 0;
    overflow-wrap: anywhere;
  }
  .total {
    color: var(--text-2);
  }
  b {
    margin-right: var(--s2);
    color: var(--text);
    font-size: 2rem;
    font-weight: 650;
  }
  .note {
    color: var(--text-3);
    font-size: var(--text-s);
  }
</style>
