<!-- @component What `perch doctor` prints, for one machine, with the worst first. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check'
  import RefreshCw from '@lucide/svelte/icons/refresh-cw'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { onMount } from 'svelte'
  import Finding from './Finding.svelte'

  const { machine }: { machine: Machine } = $props()

  const task = new Task()
  let findings = $state.raw<Schemas['Finding'][]>([])

  const examine = () => task.run(async () => (findings = (await call(machine.api.POST('/api/v1/doctor'))).findings))
  onMount(() => {
    void examine()
    return machine.onChanged('machine', examine)
  })

  const having = (level: string) => findings.filter((finding) => finding.level === level)
  const troubles = $derived([...having('failure'), ...having('warning')])
  const groups = $derived(
    Object.entries({ 'Needs attention': troubles, Working: having('ok'), 'Not set up': having('info') }),
  )
</script>

<Screen title="Doctor" subtitle={machine.name}>
  {#snippet actions()}
    <IconButton icon={RefreshCw} label="Check again" busy={task.busy} onclick={examine} />
  {/snippet}

  {#if task.problem}
    <ProblemNote problem={task.problem} />
  {:else if findings.length === 0}
    <Banner>Checking from inside {machine.name}…</Banner>
  {:else}
    {#if troubles.length === 0}<Banner icon={CircleCheck}>No problems found.</Banner>{/if}
    {#each groups as [title, members] (title)}
      {#if members.length > 0}
        <Group {title}>
          {#each members as finding, i (i)}<Finding {finding} />{/each}
        </Group>
      {/if}
    {/each}
  {/if}
</Screen>
