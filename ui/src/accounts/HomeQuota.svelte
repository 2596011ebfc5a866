<!-- @component The quota of every account that has some to show, or that shares its agent with another. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import { machines } from '$lib/machine/machines.svelte'
  import { stored } from '$lib/storage/stored.svelte'
  import Group from '$lib/ui/Group.svelte'
  import { accountsOf, agentTitle, choicesOf, keyOf } from './accounts'
  import QuotaRow from './QuotaRow.svelte'

  const open = stored('quota-open', true)
  const Chevron = $derived(open.value ? ChevronDown : ChevronRight)
  const rows = $derived(
    machines.all.flatMap((machine) =>
      (accountsOf(machine).value?.accounts ?? []).flatMap((account) => {
        const several = choicesOf(machine, account.agent).length > 1
        if (account.pending || !(account.quota || several)) return []
        const parts = [machines.several && machine.name, agentTitle(machine, account.agent), several && account.name]
        return { key: `${machine.key}/${keyOf(account)}`, account, title: parts.filter(Boolean).join(' · ') }
      }),
    ),
  )
</script>

{#if rows.length > 0}
  <section aria-label="Quota">
    <button type="button" aria-expanded={open.value} onclick={() => (open.value = !open.value)}>
      Quota <Chevron size={14} />
    </button>
    {#if open.value}
      <Group>
        {#each rows as { key, account, title } (key)}<QuotaRow {account} {title} />{/each}
      </Group>
    {/if}
  </section>
{/if}

<style>
  button {
    display: flex;
    align-items: center;
    gap: var(--s1);
    min-height: var(--tap);
    margin: calc(-1 * var(--s2)) 0 calc(-1 * var(--s1));
    padding: 0 var(--s1);
    color: var(--text-3);
    font-size: 0.8125rem;
    font-weight: 600;
  }
</style>
