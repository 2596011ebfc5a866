<!-- All that the agent did between two pieces of prose, folded into one line. Pictures and the output of
a running command stay in view. -->
<script lang="ts">
  import { baseName } from '$lib/session/labels'
  import Brain from '@lucide/svelte/icons/brain'
  import Layers from '@lucide/svelte/icons/layers'
  import Fold from '../Fold.svelte'
  import { isSame } from '../pictures/kept'
  import Picture from '../pictures/Picture.svelte'
  import { useSource } from '../source'
  import { iconOf } from '../tools/icons'
  import LiveOutput from '../tools/LiveOutput.svelte'
  import Request from '../tools/Request.svelte'
  import Revealed from '../tools/Revealed.svelte'
  import type { KeptPicture, ToolCall } from '../wire'
  import Prose from './Prose.svelte'
  import type { Step, Transcript } from './reducer'
  import StepList from './StepList.svelte'
  import { summarise } from './summary'

  interface Props {
    steps: Step[]
    t: Transcript
    running: boolean
    /** The pictures that the turn's replies show. A tool's copy of one is folded away with its call. */
    inReplies?: KeptPicture[]
    /** What running commands have printed, by call. */
    outputs: Record<string, string>
  }
  const { steps, t, running, inReplies = [], outputs }: Props = $props()

  const source = useSource()
  let open = $state(false)

  /** The calls of some steps, with those of their subagents. */
  function deep(from: Step[]): ToolCall[] {
    return from.flatMap((step) => ('call' in step ? [t.calls[step.call]!, ...deep(t.nested[step.call] ?? [])] : []))
  }

  const calls = $derived(steps.flatMap((step) => ('call' in step && t.calls[step.call]) || []))
  const thoughts = $derived(steps.flatMap((step) => ('message' in step ? step.message : [])))
  const failed = $derived(calls.filter(({ id }) => t.results[id]?.failed && t.answers[id]?.allow !== false).length)
  const only = $derived(steps.length === 1 && calls[0] && !t.nested[calls[0].id] ? calls[0] : undefined)
  const Icon = $derived(only ? iconOf(only) : calls.length ? Layers : Brain)
  const pictures = $derived(
    deep(steps).flatMap(({ id, paths }) =>
      (t.results[id]?.images ?? []).map(({ blob }) => ({ blob, path: paths?.[0] })),
    ),
  )
  const inView = $derived(
    open ? pictures : pictures.filter((picture) => !inReplies.some((kept) => isSame(kept, picture, source.dir))),
  )
  const printing = $derived(running ? deep(steps).filter(({ id }) => outputs[id]) : [])
</script>

<Fold bind:open>
  {#snippet head()}
    <Icon size={16} aria-hidden="true" />
    {#if only}
      <span class="truncate"><Revealed text={only.title || only.name} /></span>
    {:else}
      <span class="summary">{(summarise(calls) || 'Thought').replace(/(?<!,) /g, '\u00a0')}</span>
    {/if}
    {#if failed}<span class="failed">{only ? '' : failed} failed</span>{/if}
  {/snippet}
  {#if only}
    <Request call={only} result={t.results[only.id]} />
  {:else if calls.length}
    <StepList {steps} {t} {running} />
  {:else}
    {#each thoughts as text, at (at)}<div class="thought"><Prose {text} /></div>{/each}
  {/if}
</Fold>
{#each printing as call (call.id)}
  {#if !only}<p class="command truncate"><Revealed text={call.title || call.name} /></p>{/if}
  <LiveOutput text={outputs[call.id] ?? ''} />
{/each}
{#each inView as { blob, path }, at (at)}
  <Picture {blob} label={baseName(path ?? '')} />
{/each}

<style>
  .summary {
    padding: 6px 0;
  }
  .command {
    padding-bottom: var(--s1);
    color: var(--text-3);
    font: var(--text-xs) var(--mono);
  }
  .failed {
    flex: none;
    color: var(--danger);
    font-size: var(--text-xs);
  }
  .thought {
    margin-left: 7px;
    padding: var(--s1) 0 var(--s1) var(--s3);
    border-left: 2px solid var(--line);
    color: var(--text-2);
    font-size: var(--text-s);
  }
</style>
