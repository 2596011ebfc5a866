<!-- Calls and thoughts, one line each, with a subagent's own nested under its call. -->
<script lang="ts">
  import Spinner from '$lib/ui/Spinner.svelte'
  import Brain from '@lucide/svelte/icons/brain'
  import Fold from '../Fold.svelte'
  import DiffStat from '../tools/DiffStat.svelte'
  import { iconOf } from '../tools/icons'
  import Request from '../tools/Request.svelte'
  import Revealed from '../tools/Revealed.svelte'
  import Prose from './Prose.svelte'
  import type { Step, Transcript } from './reducer'
  import StepList from './StepList.svelte'
  import { totals } from './summary'

  const { steps, t, running }: { steps: Step[]; t: Transcript; running: boolean } = $props()
</script>

<div class="steps">
  {#each steps as step ('call' in step ? step.call : step)}
    {#if 'call' in step}
      {const call = $derived(t.calls[step.call])}
      {const result = $derived(t.results[step.call])}
      {const nested = $derived(t.nested[step.call])}
      {#if call}
        {const Icon = $derived(iconOf(call))}
        {const diffs = $derived(result?.diffs ?? call.diffs)}
        <Fold>
          {#snippet head()}
            {#if running && !result}<Spinner />{:else}<Icon size={16} aria-hidden="true" />{/if}
            <span class="truncate"><Revealed text={call.title || call.name} /></span>
            {#if t.answers[call.id]?.allow === false}
              <span class="failed">denied</span>
            {:else if result?.failed}
              <span class="failed">failed</span>
            {:else if !result && !running}
              <span class="note">no result</span>
            {:else if diffs?.length}
              <DiffStat {...totals(diffs)} />
            {/if}
          {/snippet}
          <div class="body">
            {#if nested}<StepList steps={nested} {t} {running} />{/if}
            <Request {call} {result} />
          </div>
        </Fold>
      {/if}
    {:else if step.message.thinking}
      <Fold>
        {#snippet head()}
          <Brain size={16} aria-hidden="true" /><span class="truncate">Thought</span>
        {/snippet}
        <div class="body aside"><Prose text={step.message} /></div>
      </Fold>
    {:else}
      <div class="body aside"><Prose text={step.message} /></div>
    {/if}
  {/each}
</div>

<style>
  .steps {
    margin-left: 7px;
    padding-left: var(--s3);
    border-left: 2px solid var(--line);
  }
  .body {
    padding-bottom: var(--s2);
  }
  .aside {
    color: var(--text-2);
    font-size: var(--text-s);
  }
  .failed,
  .note {
    flex: none;
    font-size: var(--text-xs);
  }
  .failed {
    color: var(--danger);
  }
</style>
