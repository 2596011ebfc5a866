<script lang="ts">
  import { untrack } from 'svelte'
  import type { Slots } from '$lib/features/feature'
  import { stored } from '$lib/storage/stored.svelte'
  import { accountsOf, choicesOf, DEFAULT } from './accounts'
  import Choice from './Choice.svelte'

  const { machine, agent, set }: Slots['launcher'] = $props()
  const chosen = $derived(stored(`account:${machine.key}:${agent}`, DEFAULT))
  // Until the list says that it is gone, the choice stands: work must not start on another account by chance.
  const gone = $derived(
    !!accountsOf(machine).value && !choicesOf(machine, agent).some(({ name }) => name === chosen.value),
  )
  const value = $derived(gone ? DEFAULT : chosen.value)

  $effect(() => {
    const options = value === DEFAULT ? {} : { account: value }
    const models = choicesOf(machine, agent).find(({ name }) => name === value)?.models
    untrack(() => set('account', options, models))
  })
</script>

<Choice {machine} {agent} {value} onchange={(name) => (chosen.value = name)} />
