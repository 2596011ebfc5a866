<!-- @component Prompts and replies on every machine. Each answers by itself, so a slow one holds up no other. -->
<script lang="ts">
  import SearchIcon from '@lucide/svelte/icons/search'
  import { onMount } from 'svelte'
  import { call } from '$lib/api/client'
  import { machines } from '$lib/machine/machines.svelte'
  import { withQuery } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import HitRow from './HitRow.svelte'
  import { Results } from './results.svelte'

  let typed = $state(router.query.get('q') ?? '')
  let results = $state.raw<Results[]>([])

  const hits = $derived(
    results
      .flatMap(({ machine, hits }) => hits.map((hit) => ({ machine, hit })))
      .sort((a, b) => Date.parse(b.hit.at) - Date.parse(a.hit.at)),
  )
  const silent = $derived(results.filter(({ machine, status }) => machine.offline || status === 'failed'))
  const longer = $derived(results.filter(({ next }) => next))
  const settled = $derived(results.every((one) => one.status === 'answered' || silent.includes(one)))

  $effect(() => {
    const [query, asked] = [typed.trim(), [...machines.all]]
    const timer = setTimeout(() => {
      if (router.path !== '/app/search') return
      router.go(withQuery(router.path, '', 'q', query || undefined), { replace: true })
      results = query ? asked.map((machine) => new Results(machine, query)) : []
      for (const one of results) one.load()
    }, 150)
    return () => clearTimeout(timer)
  })

  $effect(() => {
    const stops = results.map((one) => one.machine.onChanged('history', () => one.hits.length <= 50 && one.load()))
    return () => stops.forEach((stop) => stop())
  })

  onMount(() => {
    const params = { query: { refresh: true } }
    // A machine that cannot be reached is named with the results.
    for (const machine of machines.all) call(machine.api.GET('/api/v1/search', { params })).catch(() => {})
  })
</script>

<Screen title="Search">
  <Field
    label="Words in a prompt or a reply"
    type="search"
    enterkeyhint="search"
    autocapitalize="off"
    maxlength={2000}
    bind:value={typed}
    {@attach (input: HTMLElement) => void (router.query.has('q') || input.focus())}
  />
  {#each silent as { machine } (machine.key)}
    <ProblemNote tone="attention" problem={{ detail: `${machine.name} did not answer, so it is left out.` }} />
  {/each}
  {#each results.filter(({ indexing }) => indexing) as { machine } (machine.key)}
    <ProblemNote tone="info" problem={{ detail: `${machine.name} is still indexing, so more may turn up.` }} />
  {/each}
  {#if hits.length > 0}
    <Group>
      {#each hits as found (found.hit)}<HitRow {...found} />{/each}
    </Group>
    {#if longer.length > 0}
      <Button wide onclick={() => longer.forEach((one) => one.load(one.next))}>Show older</Button>
    {/if}
  {:else if results.length === 0}
    <Empty icon={SearchIcon} title="Find any turn">
      <p>Sessions and terminal conversations on all your machines. Put quotes around an exact phrase.</p>
    </Empty>
  {:else if settled}
    <Empty icon={SearchIcon} title="Nothing has all of those words" />
  {/if}
</Screen>
