<!-- An ask's yes and no, and the note that may go with a no. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import { untrack, type Snippet } from 'svelte'
  import { sends } from '../composer/keys'
  import type { Answer } from '../wire'
  import type { Answering } from './answering.svelte'
  import { guardTaps } from './guard'

  interface Props {
    answering: Answering
    allow: string
    deny: string
    /** Whether a denial can carry a note: on request, or always asked for first. */
    note?: 'optional' | 'prompted'
    /** What allowing sends. It is absent while allowing is not possible. */
    answer: Answer | undefined
    /** A setting of the answer, beside the buttons. */
    option?: Snippet
  }
  const { answering, allow, deny, note, answer, option }: Props = $props()
  const { pending, problem, noting } = $derived(answering)

  function refuse() {
    if (note === 'prompted' && !noting) answering.noting = true
    else void answering.send('deny', { allow: false })
  }

  function dropNote() {
    answering.noting = false
    answering.reason = ''
  }

  function onkeydown(event: KeyboardEvent) {
    if (!sends(event, matchMedia('(pointer: coarse)').matches)) return
    event.preventDefault()
    refuse()
  }
</script>

{#if problem}<p role="alert"><b>Not confirmed.</b> {problem.detail} {problem.remedy}</p>{/if}
{#if noting}
  <textarea
    rows="2"
    maxlength="65536"
    aria-label="Note"
    placeholder="Tell the agent what to do instead"
    bind:value={answering.reason}
    {onkeydown}
    {@attach (field) => void (untrack(() => answering.reason) || field.focus())}></textarea>
{/if}
<div class="actions" role="group" aria-label="Answer" {@attach guardTaps}>
  <div class="minor">
    {#if noting}
      <Button variant="ghost" onclick={dropNote}>Cancel</Button>
    {:else if note === 'optional'}
      <Button variant="ghost" onclick={() => (answering.noting = true)}>{deny} with a note</Button>
    {:else}
      {@render option?.()}
    {/if}
  </div>
  <div class="major">
    <Button variant={noting ? 'primary' : 'secondary'} busy={pending === 'deny'} onclick={refuse}>{deny}</Button>
    {#if !noting}
      <Button
        variant="primary"
        disabled={!answer}
        busy={pending === 'allow'}
        onclick={() => answer && answering.send('allow', answer)}
      >
        {allow}
      </Button>
    {/if}
  </div>
</div>

<style>
  p,
  textarea {
    flex: none;
    margin: var(--s2) var(--s3) 0;
  }
  p {
    color: var(--danger);
    font-size: var(--text-s);
  }
  textarea {
    padding: var(--s2) var(--s3);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    background: var(--bg);
    outline-offset: -1px;
    resize: none;
  }
  .actions {
    position: sticky;
    bottom: 0;
    display: flex;
    flex: none;
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 0 var(--s1);
    padding: 10px var(--s3);
    background: var(--surface);
  }
  .actions > * {
    display: flex;
    transition: opacity 0.15s;
  }
  .actions:global([aria-disabled] > *) {
    opacity: 0.6;
  }
  .minor {
    margin-left: calc(-1 * var(--s2));
  }
  .minor > :global(.button) {
    padding-inline: var(--s2);
    font-size: var(--text-s);
  }
  .major {
    flex: 1 1 auto;
    gap: var(--s2);
    max-width: 24rem;
  }
  .major > :global(.button) {
    flex: 1 1 auto;
    padding-inline: var(--s3);
  }
</style>
