<!-- @component One comment. With `onshow` it stands apart from the diff, and so cites and quotes its lines. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil'
  import RotateCcw from '@lucide/svelte/icons/rotate-ccw'
  import Trash from '@lucide/svelte/icons/trash-2'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import Box from './Box.svelte'
  import type { Comments } from './comments.svelte'
  import { cited, standing, type LineComment } from './places'

  const { comments, comment, onshow }: { comments: Comments; comment: LineComment; onshow?: () => void } = $props()
  const rewritten = $derived(comments.rewriteOf(comment.id))
  const changed = $derived(comment.lines === 'changed' || comment.lines === 'gone')

  async function remove() {
    const [all, { id, path, line, old_line, quote, text, state }] = [comments, comment]
    await all.remove(id)
    if (state !== 'draft') return
    const removed = old_line && { removed: true, at: line, line: Math.max(1, old_line - (quote?.length ?? 1) + 1) }
    toast('Comment deleted', {
      label: 'Undo',
      run: () => attempt(() => all.add({ path, line, quote, text, ...removed })),
    })
  }
</script>

<div class="comment" role="group" aria-label="Comment on {cited(comment)}">
  {#if onshow}<button type="button" class="place" onclick={onshow}>{cited(comment)}</button>{/if}
  {#if onshow || changed}<pre class={{ was: changed }}>{comment.quote?.join('\n')}</pre>{/if}
  {#if onshow && comment.now?.length}<pre class="now">{comment.now.join('\n')}</pre>{/if}
  {#if rewritten !== undefined}
    <Box
      bind:text={() => rewritten ?? '', (text) => comments.rewrite(comment.id, text)}
      action="Save"
      onsave={() => comments.edit(comment.id, rewritten)}
      oncancel={() => comments.rewrite(comment.id)}
    />
  {:else}
    <p>{comment.text}</p>
    <div class="foot">
      <span class={{ done: comment.state === 'sent' && changed }}>{standing(comment)}</span>
      {#if comment.state === 'draft'}
        <IconButton icon={Pencil} label="Edit comment" onclick={() => comments.rewrite(comment.id, comment.text)} />
      {:else if comment.state !== 'queued'}
        <IconButton
          icon={RotateCcw}
          label="Make it a draft again"
          onclick={() => attempt(() => comments.edit(comment.id, comment.text))}
        />
      {/if}
      <IconButton icon={Trash} label="Delete comment" onclick={() => attempt(remove)} />
    </div>
  {/if}
</div>

<style>
  .comment {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s1);
    padding: var(--s2) var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  .place {
    min-height: var(--tap);
    margin-top: calc(-1 * var(--s2));
    font: 600 var(--text-s) var(--mono);
    text-align: left;
    overflow-wrap: anywhere;
  }
  p,
  pre {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
  pre {
    margin: 0;
    padding-left: var(--s2);
    border-left: 3px solid var(--line-strong);
    color: var(--text-2);
    font: var(--text-xs) / 1.5 var(--mono);
    tab-size: 2;
  }
  .was {
    border-color: var(--danger);
  }
  .now {
    border-color: var(--ok);
  }
  .foot {
    display: flex;
    align-items: center;
    margin: calc(-1 * var(--s2)) calc(-1 * var(--s3)) calc(-1 * var(--s2)) 0;
  }
  span {
    flex: 1;
    color: var(--text-2);
    font-size: var(--text-s);
  }
  .done {
    color: var(--ok);
  }
</style>
