<!-- @component Says what a move takes along and what the other machine lacks, before anything is sent. -->
<script lang="ts">
  import { onMount } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Schemas, Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { place } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { bytes } from '../chat/format'
  import { nodeOf, tooOld } from './machines'

  interface Props {
    machine: Machine
    session: Session
    to: Machine
    onclose: () => void
  }

  const { machine, session, to, onclose }: Props = $props()
  const task = new Task()
  const params = $derived({ path: { id: session.id } })
  let found = $state.raw<{ offer: Schemas['Offer']; ready: Schemas['Readiness'] }>()
  const lacks = $derived(found?.ready.lacks ?? [])

  async function check() {
    const offer = await call(machine.api.GET('/api/v1/sessions/{id}/offer', { params })).catch(tooOld(machine))
    const body = { offer, from: nodeOf(machine) }
    found = { offer, ready: await call(to.api.POST('/api/v1/arrivals/check', { body })).catch(tooOld(to)) }
  }

  async function start() {
    const ticket = await call(to.api.POST('/api/v1/arrivals', { body: { offer: found!.offer, from: nodeOf(machine) } }))
    await call(machine.api.POST('/api/v1/sessions/{id}/move', { params, body: { to: nodeOf(to), ticket: ticket.id } }))
    place('details').close()
    onclose()
  }

  onMount(() => void task.run(check))
</script>

<Sheet open title="Move to {to.name}" {onclose}>
  {#if found}
    {const { offer, ready } = $derived(found)}
    {#each lacks as lack (lack.code)}
      <ProblemNote
        tone={lack.blocks ? 'danger' : 'attention'}
        problem={{ ...lack, detail: `On ${to.name}: ${lack.detail}` }}
      />
    {/each}
    <ul>
      <li>The chat, the agent’s memory, the queue and the uncommitted files go along: {bytes(offer.bytes)}.</li>
      {#if ready.repository}
        <li>It gets a worktree of <code>{ready.repository}</code> there, with the branch’s commits.</li>
      {:else if offer.repository}
        <li>{to.name} has no copy of the repository, so it gets all of it: {bytes(offer.repository.bytes)}.</li>
      {/if}
      {#each offer.behind ?? [] as { detail } (detail)}<li>{detail}</li>{/each}
      {#if session.turn && !session.turn.outcome}<li>It moves when this turn ends.</li>{/if}
    </ul>
  {:else if task.busy}
    <p class="muted">Asking {to.name}…</p>
  {/if}
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#snippet footer()}
    <Button onclick={onclose}>Cancel</Button>
    <Button
      variant="primary"
      busy={task.busy}
      disabled={!found || lacks.some(({ blocks }) => blocks)}
      onclick={() => task.run(start)}
    >
      {lacks.length > 0 ? 'Move anyway' : 'Move'}
    </Button>
  {/snippet}
</Sheet>

<style>
  ul {
    display: grid;
    gap: var(--s2);
    padding-left: var(--s4);
    list-style: disc;
    overflow-wrap: anywhere;
  }
</style>
