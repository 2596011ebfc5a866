<!-- @component Another machine's session, as its standby has it. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte'
  import { call, problemOf } from '$lib/api/client'
  import type { Problem } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import TopBar from '$lib/ui/TopBar.svelte'
  import { provideSource } from '../chat/source'
  import { Log } from '../chat/transcript/log.svelte'
  import Transcript from '../chat/transcript/Transcript.svelte'
  import { shelfOf } from './standby'
  import TakeOver from './TakeOver.svelte'

  const { machine, id }: { machine: Machine; id: string } = $props()
  const path = untrack(() => ({ id }))
  const page = (query: { before?: number; after?: number } = {}) =>
    call(machine.api.GET('/api/v1/copies/{id}/events', { params: { path, query } }))
  const log = new Log(({ before, after }) => page({ before, after }))
  const shelf = $derived(shelfOf(machine).value)
  const copy = $derived(shelf?.copies.find((one) => one.id === id))
  let problem = $state.raw<Problem>()

  provideSource({
    get dir() {
      return copy?.dir ?? ''
    },
    get online() {
      return machine.online
    },
    blob: (name) => machine.blob(`/api/v1/copies/${encodeURIComponent(id)}/blobs/${encodeURIComponent(name)}`),
    image: () => Promise.reject(new Error('Pictures from the folder show once the session is continued.')),
  })

  async function look() {
    try {
      log.reset(await page())
      problem = undefined
    } catch (error) {
      problem = problemOf(error)
    }
  }

  onMount(() => {
    void look()
    return machine.onChanged('copies', look)
  })

  $effect(() => {
    const taken = shelf?.taken.find(({ session }) => session === id)
    if (taken && !copy) router.go(sessionPath(machine, taken.as), { replace: true })
  })
</script>

<TopBar title={copy?.title ?? 'Copy'} subtitle={copy && `Of ${copy.machine.name}, kept on ${machine.name}`} />
<Transcript {log} />
<div class="dock">
  {#if copy}
    <TakeOver {machine} {copy} />
  {:else if problem}
    <ProblemNote {problem} />
  {/if}
</div>

<style>
  .dock {
    width: 100%;
    max-width: var(--column);
    margin-inline: auto;
    padding: var(--s3) var(--s1) var(--safe-bottom);
    border-top: 1px solid var(--line);
  }
</style>
