<script lang="ts">
  import { modes } from '$lib/session/labels'
  import Lazy from '$lib/ui/Lazy.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import ChevronsUpDown from '@lucide/svelte/icons/chevrons-up-down'
  import ClipboardList from '@lucide/svelte/icons/clipboard-list'
  import { onMount } from 'svelte'
  import Rest from '../Rest.svelte'
  import { Whole } from '../whole.svelte'
  import Card from './Card.svelte'
  import type { CardProps } from './props'

  const { ask, answering }: CardProps = $props()

  const plan = new Whole(() => ask.plan ?? { text: '' })
  const markdown = () => import('../markdown/Markdown.svelte')
  // An agent is put into a box, or let out of one, only between turns.
  const contained = $derived(answering.remote.contained)
  const mode = $derived(contained ? 'contained' : (answering.unsent.value.mode ?? 'ask'))
  const items = $derived(
    answering.remote.modes
      .filter((other) => other !== 'plan')
      .filter((other) => (other === 'contained') === contained)
      .map((other) => ({
        ...modes[other],
        checked: other === mode,
        danger: other === 'yolo',
        onselect: () => answering.unsent.change({ mode: other }),
      })),
  )

  onMount(() => void (plan.huge || plan.load()))
</script>

<Card
  {answering}
  icon={ClipboardList}
  title="Go ahead with this plan?"
  allow="Approve"
  deny="Revise"
  note="prompted"
  answer={plan.clipped && !plan.huge ? undefined : { allow: true, mode }}
>
  <div class="plan"><Lazy load={markdown} props={{ text: plan.text }} /></div>
  <Rest of={plan} />

  {#snippet option()}
    <Menu label="Mode for the work" {items}>
      {#snippet trigger()}
        <span>Then <b class={{ yolo: mode === 'yolo' }}>{modes[mode].label}</b></span><ChevronsUpDown size={14} />
      {/snippet}
    </Menu>
  {/snippet}
</Card>

<style>
  .plan {
    font-size: 0.9375rem;
  }
  b {
    color: var(--text);
    font-weight: 600;
  }
  .yolo {
    color: var(--danger);
  }
</style>
