<!-- @component The fullest quota, which opens that of every account that has some, or that shares its agent. -->
<script lang="ts">
  import Gauge from '@lucide/svelte/icons/gauge'
  import { machines } from '$lib/machine/machines.svelte'
  import { place } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { accountsOf, agentTitle, choicesOf, keyOf } from './accounts'
  import { current, percent } from './quota'
  import QuotaRow from './QuotaRow.svelte'

  const sheet = place('quota')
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
  const quotas = $derived(rows.flatMap(({ account }) => (account.quota ? current(account.quota, Date.now()) : [])))
  const used = $derived(quotas.flatMap(({ windows = [] }) => windows.map(({ used }) => used)))
  const fullest = $derived(used.length ? percent(Math.max(...used)) : '')
</script>

{#if rows.length > 0}
  <Button variant="ghost" icon={Gauge} aria-label="Quota {fullest}" aria-haspopup="dialog" onclick={() => sheet.show()}>
    {fullest}
  </Button>
  <Sheet open={sheet.open} title="Quota" onclose={() => sheet.close()}>
    <Group>
      {#each rows as { key, account, title } (key)}<QuotaRow {account} {title} />{/each}
    </Group>
  </Sheet>
{/if}
