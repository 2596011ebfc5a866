<!-- @component An agent's accounts, to choose from. It is left out while there is nothing to choose. -->
<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { choicesOf } from './accounts'
  import { standing } from './quota'

  interface Props {
    machine: Machine
    agent: string
    value: string
    note?: string
    onchange: (name: string) => unknown
  }

  const { machine, agent, value, note, onchange }: Props = $props()
  const choices = $derived(choicesOf(machine, agent))
</script>

{#if choices.some(({ name }) => name !== value)}
  <Group title="Account" {note}>
    {#each choices as account (account.name)}
      <Row
        title={account.name}
        detail={standing(account, Date.now())}
        checked={account.name === value}
        onclick={() => onchange(account.name)}
      />
    {/each}
  </Group>
{/if}
