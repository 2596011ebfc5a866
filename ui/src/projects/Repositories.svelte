<!-- @component The person's repositories on one forge. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'

  const {
    machine,
    host,
    filter,
    onpick,
  }: { machine: Machine; host: string; filter: string; onpick: (url: string) => unknown } = $props()

  const SHOWN = 30
  const list = $derived.by(() => {
    const params = { path: { host } }
    return machine.resource('forges', () => call(machine.api.GET('/api/v1/forges/{host}/repositories', { params })))
  })
  const found = $derived(
    list.value?.repositories.filter(({ url }) => url.toLowerCase().includes(filter.trim().toLowerCase())) ?? [],
  )
</script>

{#if list.problem}<ProblemNote tone="attention" problem={list.problem} />{/if}
{#if found.length}
  <Group title="On {host}" note={found.length > SHOWN ? `And ${found.length - SHOWN} more.` : undefined}>
    {#each found.slice(0, SHOWN) as { name, description, url } (name)}
      <Row title={name} detail={description} onclick={() => onpick(url)} />
    {/each}
  </Group>
{/if}
