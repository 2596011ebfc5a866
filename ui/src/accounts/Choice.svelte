<!-- @component A menu of an agent's accounts. It is left out while there is nothing to choose. -->
<script lang="ts">
  import UserRound from '@lucide/svelte/icons/user-round'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import { choicesOf, DEFAULT } from './accounts'
  import { standing } from './quota'

  interface Props {
    machine: Machine
    agent: string
    value: string
    onchange: (name: string) => unknown
  }

  const { machine, agent, value, onchange }: Props = $props()
  const items = $derived(
    choicesOf(machine, agent).map((account) => ({
      label: account.name,
      hint: standing(account, Date.now()),
      checked: account.name === value,
      onselect: () => onchange(account.name),
    })),
  )
</script>

{#if items.length > 1 || value !== DEFAULT}
  <span>
    <Menu label="Account" {items}>
      {#snippet trigger()}<UserRound size={16} /><span class="truncate">{value}</span>{/snippet}
    </Menu>
  </span>
{/if}

<style>
  span:not(.truncate) {
    display: flex;
    flex-shrink: 4;
    min-width: var(--tap);
    max-width: 10rem;
  }
</style>
