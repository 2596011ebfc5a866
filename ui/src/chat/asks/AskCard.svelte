<!-- One open ask, answerable in place. Home shows it too, so it imports nothing heavy. -->
<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import { untrack, type Component } from 'svelte'
  import { Remote } from '../remote'
  import { provideSource } from '../source'
  import type { Ask, Session } from '../wire'
  import { Answering } from './answering.svelte'
  import PlanAsk from './PlanAsk.svelte'
  import type { CardProps } from './props'
  import QuestionAsk from './QuestionAsk.svelte'
  import ServerAsk from './ServerAsk.svelte'
  import ToolAsk from './ToolAsk.svelte'
  import TrustAsk from './TrustAsk.svelte'

  const { machine, session, ask }: { machine: Machine; session: Session; ask: Ask } = $props()

  /** Each draws its content inside a Card, which brings the folding, the full screen and the buttons. */
  const CARDS: Partial<Record<Ask['type'], Component<CardProps>>> = {
    question: QuestionAsk,
    plan: PlanAsk,
    trust: TrustAsk,
    server: ServerAsk,
  }

  // A card belongs to one ask, which never changes: key it by session and ask.
  const remote = untrack(() => new Remote(machine, session.id))
  const opened = untrack(() => ask)
  const answering = new Answering(remote, opened.id)
  const Kind = CARDS[opened.type] ?? ToolAsk
  provideSource(remote)
</script>

<Kind ask={opened} {answering} />
