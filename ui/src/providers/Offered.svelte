<!-- @component Asks a provider for its models, and lets the person pick one. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Select from '$lib/ui/Select.svelte'
  import { Task } from '$lib/ui/task.svelte'

  interface Props {
    machine: Machine
    draft: () => Schemas['NewProvider']
    onpick: (model: Schemas['OfferedModel']) => void
  }

  const { machine, draft, onpick }: Props = $props()
  const asking = new Task()
  let models = $state<Schemas['OfferedModel'][]>([])
  let picked = $state('')
  const options = $derived([
    { value: '', label: 'Choose' },
    ...models.map(({ name }) => ({ value: name, label: name })),
  ])

  function ask() {
    return asking.run(async () => {
      models = (await call(machine.api.POST('/api/v1/providers/models', { body: draft() }))).models
    })
  }

  function pick(name: string) {
    const model = models.find((model) => model.name === name)
    if (model) onpick(model)
  }
</script>

{#if models.length}
  <Select label="On offer" {options} bind:value={picked} onchange={pick} />
{:else}
  <Button busy={asking.busy} onclick={ask}>Ask what it offers</Button>
  {#if asking.problem}<ProblemNote problem={asking.problem} />{/if}
{/if}
