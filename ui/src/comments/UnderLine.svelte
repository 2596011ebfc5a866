<!-- @component The comments on a line of the diff, and the field for a new one under a selection. -->
<script lang="ts">
  import type { Slots } from '$lib/features/feature'
  import type { Selection } from '../changes/seam'
  import Box from './Box.svelte'
  import Comment from './Comment.svelte'
  import { commentsOf } from './comments.svelte'
  import { placeOf } from './places'

  const { machine, session, review, place, selection }: Slots['underLine'] = $props()
  const comments = $derived(commentsOf(machine, session.id))
  const here = $derived(
    comments.all.filter((comment) => {
      const { path, side, line } = placeOf(comment, review.diff)
      return path === place.path && side === place.side && line === place.line
    }),
  )

  async function add({ path, side, from, to, near, lines }: Selection) {
    // This is taken down as soon as the selection moves.
    const [all, view, text] = [comments, review, comments.typed.value]
    const removed = side === 'old' && { removed: true, at: near }
    await all.add({ path, line: from, end_line: to, quote: lines, text, ...removed })
    if (all.typed.value === text) all.typed.value = ''
    if (view.selection?.path === path && view.selection.from === from) view.clearSelection()
  }
</script>

{#if here.length || selection}
  <div class="under">
    {#each here as comment (comment.id)}<Comment {comments} {comment} />{/each}
    {#if selection}<Box bind:text={comments.typed.value} action="Add comment" onsave={() => add(selection)} />{/if}
  </div>
{/if}

<style>
  .under {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
    max-width: var(--column);
    padding: var(--s2);
    font: var(--text-m) / 1.45 var(--font);
    white-space: normal;
  }
</style>
