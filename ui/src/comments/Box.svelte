<!-- @component The field for a comment's text, with its buttons. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import { grow } from '$lib/ui/grow'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'

  interface Props {
    text: string
    action: string
    onsave: () => unknown
    oncancel?: () => void
  }

  let { text = $bindable(), action, onsave, oncancel }: Props = $props()
  const task = new Task()

  function save() {
    if (text.trim()) void task.run(onsave)
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'Enter' || !(event.metaKey || event.ctrlKey)) return
    event.preventDefault()
    save()
  }
</script>

<div class="box">
  <textarea
    aria-label="Comment"
    placeholder="Comment on this"
    rows="2"
    bind:value={text}
    {onkeydown}
    {@attach grow(() => text)}></textarea>
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  <div class="buttons">
    {#if oncancel}<Button variant="ghost" onclick={oncancel}>Cancel</Button>{/if}
    <Button variant="primary" busy={task.busy} disabled={!text.trim()} onclick={save}>{action}</Button>
  </div>
</div>

<style>
  .box {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
  }
  textarea {
    width: 100%;
    max-height: 12rem;
    padding: var(--s2) var(--s3);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    background: var(--bg);
    font-size: 1rem;
    resize: none;
  }
  .buttons {
    display: flex;
    justify-content: flex-end;
    gap: var(--s2);
  }
</style>
