<script lang="ts">
  import DatabaseBackup from '@lucide/svelte/icons/database-backup'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { dataOf, moment } from './data'

  const { machine }: { machine: Machine } = $props()
  const data = $derived(dataOf(machine))
  const detail = $derived.by(() => {
    if (data.value?.problem) return 'The last one failed'
    const newest = data.value?.backups.find(({ kind }) => kind === 'daily')
    return newest ? `The newest is of ${moment(newest.at)}` : 'One each day, kept for a week'
  })
</script>

<Group>
  <Row icon={DatabaseBackup} title="Backups" {detail} href="/app/m/{encodeURIComponent(machine.key)}/backups" />
</Group>
