<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import FileLink from '../../files/FileLink.svelte'
  import { plural, relative } from '../format'
  import Rest from '../Rest.svelte'
  import { useSource } from '../source'
  import { Whole } from '../whole.svelte'
  import type { Diff } from '../wire'
  import DiffStat from './DiffStat.svelte'
  import { parsePatch } from './patch'
  import Revealed from './Revealed.svelte'

  const { diff, named = true }: { diff: Diff; named?: boolean } = $props()

  const LINES_AT_ONCE = 1000
  const SIGNS = { added: '+', removed: '−', context: '', gap: '⋯', note: '' }
  const source = useSource()
  const whole = new Whole(() => diff.patch)
  const lines = $derived(parsePatch(whole.text))
  const firstChange = $derived(lines.find(({ type }) => type === 'added' || type === 'removed')?.number)
  let shown = $state(LINES_AT_ONCE)
</script>

{#snippet name()}<Revealed text={relative(diff.path, source.dir)} />{/snippet}

<div class="diff">
  {#if named}
    <div class="file">
      <span class="path">
        {#if diff.change === 'delete'}{@render name()}{:else}<FileLink path={diff.path} line={firstChange}>
            {@render name()}
          </FileLink>{/if}
      </span>
      {#if diff.change !== 'modify'}<span class="muted">{diff.change === 'add' ? 'new' : 'deleted'}</span>{/if}
      <DiffStat added={diff.added} removed={diff.removed} />
    </div>
  {/if}
  {#each lines.slice(0, shown) as line, at (at)}
    <div class="line {line.type}">
      <span class="number" aria-hidden="true">{line.number}</span>
      <span class="sign">{SIGNS[line.type]}</span>
      <span class="text"><Revealed text={line.text} /></span>
    </div>
  {/each}
  {#if lines.length > shown}
    <Button variant="ghost" onclick={() => (shown += LINES_AT_ONCE)}>
      {plural(lines.length - shown, 'more line')}
    </Button>
  {:else}
    <Rest of={whole} />
  {/if}
</div>

<style>
  .diff {
    padding-bottom: var(--s1);
    font: var(--text-xs) / 1.6 var(--mono);
    font-variant-ligatures: none;
    overflow-wrap: anywhere;
  }
  .file {
    display: flex;
    align-items: baseline;
    gap: var(--s2);
    margin-bottom: var(--s1);
    padding: var(--s2) var(--s3);
    border-bottom: 1px solid var(--line);
  }
  .path {
    flex: 1;
    font-weight: 600;
  }
  .line {
    display: grid;
    grid-template-columns: 4.5ch 2.5ch minmax(0, 1fr);
    padding-right: var(--s2);
  }
  .number,
  .sign {
    color: var(--text-2);
    text-align: center;
    white-space: nowrap;
    user-select: none;
  }
  .number {
    text-align: end;
  }
  .text {
    white-space: pre-wrap;
    tab-size: 2;
  }
  .added {
    background: var(--ok-soft);
  }
  .removed {
    background: var(--danger-soft);
  }
  .note {
    color: var(--text-3);
  }
</style>
