<!-- @component A machine's version, and the one tap that updates it. Showing it asks the channel for its latest. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { untrack } from 'svelte'
  import Progress from './Progress.svelte'

  const { machine }: { machine: Machine } = $props()

  const { update, task } = $derived({
    update: machine.resource('update', () => call(machine.api.GET('/api/v1/update'))),
    task: new Task(),
  })
  const status = $derived(update.value)
  const problem = $derived(task.problem ?? status?.problem)
  const checkable = $derived(!!status && !status.manual && status.stage === 'idle' && machine.online)

  const detail = $derived.by(() => {
    if (!status) return
    if (status.available) return `${status.latest} is available`
    if (status.updated_from) return `Updated from ${status.updated_from}`
    if (status.latest) return `The latest on the ${status.channel} channel`
  })

  // The reply may be older than a change that the socket has announced, so the status is fetched again.
  const post = (path: '/api/v1/update' | '/api/v1/update/check') =>
    task.run(async () => {
      const resource = update
      await call(machine.api.POST(path))
      await resource.refresh()
    })

  let checked: Machine | undefined
  $effect(() => {
    if (!checkable || checked === machine) return
    checked = machine
    untrack(() => void post('/api/v1/update/check'))
  })
</script>

{#if status}
  <Group title="Version" padded>
    {#if status.stage !== 'idle'}
      <Progress {status} away={!machine.online} />
    {:else}
      <Row title="perch {status.version}" {detail}>
        {#if status.available}
          <Button variant="primary" busy={task.busy} onclick={() => post('/api/v1/update')}>Update</Button>
        {:else if !status.manual}
          <Button busy={task.busy} onclick={() => post('/api/v1/update/check')}>Check</Button>
        {/if}
      </Row>
      {#if problem}<ProblemNote {problem} />{/if}
      {#if status.manual}<ProblemNote problem={status.manual} tone="info" />{/if}
    {/if}
  </Group>
{/if}
