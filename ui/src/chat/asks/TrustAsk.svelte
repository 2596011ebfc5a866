<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import Button from '$lib/ui/Button.svelte'
  import ShieldAlert from '@lucide/svelte/icons/shield-alert'
  import { onMount, untrack } from 'svelte'
  import Fold from '../Fold.svelte'
  import { relative } from '../format'
  import { useSource, wholeText } from '../source'
  import DiffStat from '../tools/DiffStat.svelte'
  import DiffView from '../tools/DiffView.svelte'
  import Revealed from '../tools/Revealed.svelte'
  import Card from './Card.svelte'
  import type { CardProps } from './props'

  const { ask, answering }: CardProps = $props()

  // Settings and scripts come first, so these are the ones that matter most.
  const OPEN_AT_FIRST = 3
  const source = useSource()
  let diffs = $state.raw(untrack(() => ask.diffs ?? []))
  let failure = $state('')
  const changed = $derived(diffs.some((diff) => diff.change !== 'add'))
  const whole = $derived(diffs.every((diff) => !diff.patch.blob))

  async function fetchRest() {
    failure = ''
    try {
      diffs = await Promise.all(
        diffs.map(async (diff) => ({ ...diff, patch: { text: await wholeText(source, diff.patch) } })),
      )
    } catch (error) {
      failure = problemOf(error).detail
    }
  }
  onMount(fetchRest)
</script>

<Card
  {answering}
  icon={ShieldAlert}
  title={changed ? 'Trust this change?' : 'Trust these files?'}
  allow="Trust"
  deny="Don’t trust"
  answer={whole ? { allow: true } : undefined}
>
  {#if failure}
    <p role="alert">It cannot be trusted until all of it is here. {failure}</p>
    <Button onclick={fetchRest}>Fetch it again</Button>
  {/if}
  <p>
    This folder’s own hooks and agent config can run commands without asking. Trust loads them as shown here. Any later
    change asks again.
  </p>
  {#each diffs as diff, at (at)}
    <div class="file">
      {#if at < OPEN_AT_FIRST}
        <DiffView {diff} />
      {:else}
        <Fold>
          {#snippet head()}
            <span class="mono name"><Revealed text={relative(diff.path, source.dir)} /></span>
            <DiffStat added={diff.added} removed={diff.removed} />
          {/snippet}
          <DiffView {diff} named={false} />
        </Fold>
      {/if}
    </div>
  {:else}
    {#each ask.files ?? [] as file, at (at)}<p class="mono"><Revealed text={relative(file, source.dir)} /></p>{/each}
  {/each}
</Card>

<style>
  p {
    margin: 0;
    font-size: var(--text-s);
  }
  .file {
    flex: none;
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--fill);
  }
  .name {
    flex: 1;
    padding-left: var(--s3);
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }
</style>
