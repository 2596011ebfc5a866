<!-- @component Counts the comments, lists them and sends them. It also tells the diff where they are. -->
<script lang="ts">
  import MessageSquare from '@lucide/svelte/icons/message-square'
  import { untrack } from 'svelte'
  import type { Slots } from '$lib/features/feature'
  import { place } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { openFile } from '../files/open'
  import Comment from './Comment.svelte'
  import { commentsOf } from './comments.svelte'
  import { counted, placeOf, type LineComment } from './places'

  const { machine, session, review }: Slots['changesBar'] = $props()
  const comments = $derived(commentsOf(machine, session.id))
  const sent = $derived(comments.all.filter(({ state }) => state === 'sent'))
  const changed = $derived(sent.filter(({ lines }) => lines === 'changed' || lines === 'gone'))
  const queue = $derived(session.queue?.map(({ id }) => id).join())
  const sheet = place('comments')
  const task = new Task()

  $effect(() => {
    const places = comments.all.map((comment) => placeOf(comment, review.diff))
    untrack(() => review.pin('comments', places))
  })

  $effect(() => {
    void [review.diff, queue]
    untrack(() => comments.all.length && void comments.resource.refresh())
  })

  async function send() {
    if (await task.run(() => comments.send())) sheet.close()
    else sheet.show()
  }

  function show(comment: LineComment) {
    if (review.reveal(placeOf(comment, review.diff))) sheet.close()
    else openFile(comment.path, comment.line)
  }
</script>

{#snippet sendButton()}
  <Button variant="primary" busy={task.busy} onclick={send}>Send {counted(comments.drafts.length)}</Button>
{/snippet}

{#snippet clearButton()}
  <Button onclick={() => attempt(() => comments.clearSent())}>Clear the sent ones</Button>
{/snippet}

{#if comments.all.length}
  <div class="bar">
    <Button variant="ghost" icon={MessageSquare} onclick={() => sheet.show()}>
      {#if comments.drafts.length || !sent.length}
        Comments
      {:else}
        Lines changed at {changed.length} of {counted(sent.length)}
      {/if}
    </Button>
    {#if comments.drafts.length}{@render sendButton()}{/if}
  </div>
{/if}

<Sheet
  open={sheet.open}
  title="Comments"
  onclose={() => sheet.close()}
  footer={comments.drafts.length ? sendButton : sent.length ? clearButton : undefined}
>
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#each comments.all as comment (comment.id)}
    <Comment {comments} {comment} onshow={() => show(comment)} />
  {:else}
    <p>Tap a line of the diff to comment on it.</p>
  {/each}
  {#if comments.drafts.length}
    <Field label="Anything else for the agent" multiline rows={2} bind:value={comments.note.value} />
  {/if}
</Sheet>

<style>
  .bar {
    display: flex;
    flex: 1;
    justify-content: space-between;
    gap: var(--s2);
  }
</style>
