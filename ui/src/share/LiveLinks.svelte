<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { sharePath, TIERS } from './shares'
  import { moment } from './words'

  const { machine }: Slots['machineSettings'] = $props()
  const list = $derived(machine.resource('shares', () => call(machine.api.GET('/api/v1/shares'))))
</script>

{#if list.value?.shares.length}
  <Group title="Public links">
    {#each list.value.shares as share (share.id)}
      <Row
        title={machine.session(share.session)?.title || 'A session'}
        detail="{TIERS[share.tier]} · until {moment(share.expires_at)}"
        href={sharePath(machine, share.session)}
      />
    {/each}
  </Group>
{/if}
