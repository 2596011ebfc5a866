<!-- One open ask, answerable in place. Home shows it too, so it imports nothing heavy. -->
<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import { untrack, type Snippet } from 'svelte'
  import { Remote } from '../remote'
  import { provideSource } from '../source'
  import type { Ask, Session } from '../wire'
  import { Answering } from './answering.svelte'
  import PlanAsk from './PlanAsk.svelte'
  import QuestionAsk from './QuestionAsk.svelte'
  import ToolAsk from './ToolAsk.svelte'
  import TrustAsk from './TrustAsk.svelte'

  const { machine, session, ask, corner }: { machine: Machine; session: Session; ask: Ask; corner?: Snippet } = $props()

  // A card belongs to one ask, which never changes: key it by session and ask.
  const remote = untrack(() => new Remote(machine, session.id))
  const opened = untrack(() => ask)
  const answering = new Answering(remote, opened.id)
  const shared = $derived({ ask: opened, answering, corner })
  provideSource(remote)
</script>

{#if opened.type === 'question'}
  <QuestionAsk {...shared} />
{:else if opened.type === 'plan'}
  <PlanAsk {...shared} offered={remote.modes} />
{:else if opened.type === 'trust'}
  <TrustAsk {...shared} />
{:else}
  <ToolAsk {...shared} />
{/if}
