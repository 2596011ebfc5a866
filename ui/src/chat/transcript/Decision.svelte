<!-- What a person decided, kept in the conversation. -->
<script lang="ts">
  import Ban from '@lucide/svelte/icons/ban'
  import Check from '@lucide/svelte/icons/check'
  import Fold from '../Fold.svelte'
  import DiffView from '../tools/DiffView.svelte'
  import Revealed from '../tools/Revealed.svelte'
  import type { Answer, Ask } from '../wire'
  import Prose from './Prose.svelte'

  const { ask, answer }: { ask: Ask; answer?: Answer } = $props()

  const WORDS: Record<string, [allowed: string, denied: string, withdrawn: string]> = {
    tool: ['Allowed', 'Denied', 'Not answered'],
    question: ['Answered', 'Question skipped', 'Question not answered'],
    server: ['Request accepted', 'Request declined', 'Request not answered'],
    plan: ['Plan approved', 'Plan sent back', 'Plan not answered'],
    trust: ['Folder’s config trusted', 'Running without the folder’s config', 'Folder not confirmed'],
  }
  const words = $derived(WORDS[ask.type]?.[!answer ? 2 : answer.allow ? 0 : 1] ?? 'Decided')
  const Icon = $derived(answer?.allow ? Check : Ban)
</script>

{#snippet head()}
  <Icon size={16} aria-hidden="true" />
  <b>{words}</b>
  {#if ask.type === 'tool'}<span class="truncate"><Revealed text={ask.call?.title ?? ''} /></span>{/if}
{/snippet}

<div class="decision">
  {#if ask.plan}
    <Fold {head}><div class="detail"><Prose text={ask.plan} /></div></Fold>
  {:else if ask.diffs}
    <Fold {head}>
      {#each ask.diffs as diff, at (at)}<DiffView {diff} />{/each}
    </Fold>
  {:else}
    <div class="head">{@render head()}</div>
  {/if}
  {#if ask.server}<p class="detail">{ask.server.name}: {ask.server.message}</p>{/if}
  {#each ask.questions ?? [] as question, at (at)}
    <p class="detail">
      <span class="muted">{question.text}</span>
      {#if answer?.allow}<br />{answer.answers?.[at]?.join(', ') || 'Skipped'}{/if}
    </p>
  {/each}
  {#if answer?.reason}<p class="detail reason">{answer.reason}</p>{/if}
</div>

<style>
  .decision {
    margin: var(--s1) 0 var(--s2);
    padding: 0 var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    font-size: var(--text-s);
    overflow-wrap: anywhere;
  }
  .head {
    display: flex;
    align-items: center;
    gap: var(--s2);
    min-height: 40px;
    color: var(--text-2);
  }
  .head :global(svg),
  b:has(+ span) {
    flex: none;
  }
  b {
    font-weight: 600;
  }
  .detail {
    margin: 0;
    padding-bottom: 10px;
  }
  .reason {
    white-space: pre-wrap;
  }
</style>
