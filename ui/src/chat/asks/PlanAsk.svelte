<script lang="ts">
  import { modes } from '$lib/session/labels'
  import Lazy from '$lib/ui/Lazy.svelte'
  import ClipboardList from '@lucide/svelte/icons/clipboard-list'
  import { onMount } from 'svelte'
  import Rest from '../Rest.svelte'
  import { Whole } from '../whole.svelte'
  import type { Answer, Mode } from '../wire'
  import Card from './Card.svelte'
  import type { CardProps } from './props'

  const { ask, answering, corner, offered }: CardProps & { offered: Mode[] } = $props()

  const plan = new Whole(() => ask.plan ?? { text: '' })
  const markdown = () => import('../markdown/Markdown.svelte')
  let mode = $state<Answer['mode']>('ask')

  onMount(() => void (plan.huge || plan.load()))
</script>

<Card
  {answering}
  {corner}
  icon={ClipboardList}
  title="Go ahead with this plan?"
  allow="Approve"
  deny="Revise"
  reason="prompted"
  answer={plan.clipped && !plan.huge ? undefined : { allow: true, mode }}
>
  <div class="plan"><Lazy load={markdown} props={{ text: plan.text }} /></div>
  <Rest of={plan} />

  {#snippet more()}
    <label>
      Then go on in
      <select class={{ yolo: mode === 'yolo' }} bind:value={mode}>
        {#each offered.filter((other) => other !== 'plan') as value (value)}
          <option {value}>{modes[value].label}</option>
        {/each}
      </select>
    </label>
  {/snippet}
</Card>

<style>
  .plan {
    font-size: 0.9375rem;
  }
  label {
    display: flex;
    align-items: center;
    gap: var(--s3);
    color: var(--text-2);
    font-size: var(--text-s);
  }
  select {
    flex: 1;
    min-width: 0;
    height: var(--tap);
    padding: 0 var(--s2);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    color: var(--text);
    font-size: var(--text-m);
  }
  .yolo {
    border-color: var(--danger);
    color: var(--danger);
  }
</style>
