<!-- The frame of every ask: a heading, a body that scrolls, and buttons that stay in view. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import ChevronsDown from '@lucide/svelte/icons/chevrons-down'
  import { untrack, type Snippet } from 'svelte'
  import { sends } from '../composer/keys'
  import type { Answer } from '../wire'
  import { guardTaps } from './guard'
  import type { CardProps } from './props'

  interface Props extends Omit<CardProps, 'ask'> {
    icon: typeof ChevronsDown
    title: string
    allow: string
    deny: string
    /** Whether a denial can carry a reason: on request, or always asked for first. */
    reason?: 'optional' | 'prompted'
    /** What allowing sends. It is absent while allowing is not possible. */
    answer: Answer | undefined
    children: Snippet
    /** More ways to answer, above the main buttons. */
    more?: Snippet
  }
  const { answering, corner, icon: Icon, title, allow, deny, reason, answer, children, more }: Props = $props()

  let explaining = $state(untrack(() => !!answering.reason))
  let scrolled = $state(0)
  let shown = $state(0)
  let height = $state(0)
  const { pending, problem } = $derived(answering)

  function refuse() {
    if (reason === 'prompted' && !explaining) explaining = true
    else void answering.send('deny', { allow: false })
  }

  function onkeydown(event: KeyboardEvent) {
    if (!sends(event, matchMedia('(pointer: coarse)').matches)) return
    event.preventDefault()
    refuse()
  }
</script>

<div class="card" role="group" aria-label={title} data-ask>
  <div class="head">
    <Icon size={18} aria-hidden="true" />
    <b class="truncate">{title}</b>
    {@render corner?.()}
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div
    class="body"
    tabindex={height > shown ? 0 : undefined}
    bind:clientHeight={shown}
    onscroll={(e) => (scrolled = e.currentTarget.scrollTop)}
  >
    <div class="content" bind:clientHeight={height}>{@render children()}</div>
  </div>
  <div class="edge">
    {#if height - shown - scrolled > 8}<span><ChevronsDown size={14} aria-hidden="true" />More below</span>{/if}
  </div>
  {#if problem}<p role="alert"><b>Not confirmed.</b> {problem.detail} {problem.remedy}</p>{/if}
  {#if explaining}
    <textarea
      rows="2"
      maxlength="65536"
      aria-label="Reason"
      placeholder="Tell the agent what to do instead"
      bind:value={answering.reason}
      {onkeydown}
      {@attach (field) => void (untrack(() => answering.reason) || field.focus())}></textarea>
  {/if}
  <div class="actions" role="group" aria-label="Answer" {@attach guardTaps}>
    {#if !explaining}{@render more?.()}{/if}
    <div class="row">
      <div class="minor">
        <Button variant="ghost" aria-label="Stop the turn" busy={pending === 'stop'} onclick={() => answering.stop()}>
          Stop
        </Button>
        {#if explaining || reason === 'optional'}
          <Button variant="ghost" onclick={() => ((explaining = !explaining), (answering.reason = ''))}>
            {explaining ? 'Cancel' : 'Reason'}
          </Button>
        {/if}
      </div>
      <div class="major">
        <Button variant={explaining ? 'primary' : 'secondary'} busy={pending === 'deny'} onclick={refuse}>
          {deny}
        </Button>
        {#if !explaining}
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
  </div>
</div>

<style>
  .card {
    display: flex;
    flex-direction: column;
    min-height: 0;
    max-height: var(--ask-height, min(32rem, var(--viewport-height) * 0.75));
    overflow: hidden auto;
    border: 1px solid color-mix(in srgb, var(--attention) 55%, var(--line));
    border-radius: var(--radius-l);
    background: var(--surface);
    box-shadow: var(--shadow);
  }
  .card > * {
    flex: none;
  }
  .head {
    display: flex;
    align-items: center;
    gap: var(--s2);
    height: var(--tap);
    padding-left: var(--s3);
    color: var(--attention);
    font-size: var(--text-s);
  }
  .head b {
    flex: 1;
    font-weight: 650;
  }
  .card > .body {
    flex: 0 1 auto;
    min-height: 36px;
    overflow-y: auto;
    outline-offset: -2px;
  }
  .content {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
    padding: 0 var(--s3);
    overflow-wrap: anywhere;
  }
  .edge {
    display: flex;
    align-items: center;
    justify-content: center;
    height: 0;
    pointer-events: none;
  }
  .edge:has(span) {
    box-shadow: 0 0 0 0.5px var(--line-strong);
  }
  .edge span {
    z-index: 1;
    display: flex;
    align-items: center;
    gap: 2px;
    padding: 0 var(--s2);
    border-radius: 9px;
    background: var(--fill-strong);
    font-size: var(--text-xs);
    line-height: 18px;
  }
  p {
    margin: var(--s3) var(--s3) 0;
    color: var(--danger);
    font-size: var(--text-s);
  }
  textarea {
    margin: var(--s3) var(--s3) 0;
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
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
    padding: var(--s3);
    background: var(--surface);
  }
  .actions > :global(*) {
    transition: opacity 0.15s;
  }
  .actions:global([aria-disabled] > *) {
    opacity: 0.6;
  }
  /* The keyboard leaves room for the main buttons only. */
  :global(:root.keyboard) .actions > :global(:not(.row)) {
    display: none;
  }
  .row,
  .minor,
  .major {
    display: flex;
    gap: var(--s2);
  }
  .row {
    flex-wrap: wrap;
    justify-content: space-between;
  }
  .minor {
    gap: 0;
    margin-left: calc(-1 * var(--s1));
  }
  .minor > :global(*) {
    padding-inline: var(--s2);
    font-size: var(--text-s);
  }
  .major {
    flex: 1 1 auto;
    max-width: 24rem;
  }
  .major > :global(*) {
    flex: 1 1 auto;
    padding-inline: var(--s3);
  }
</style>
