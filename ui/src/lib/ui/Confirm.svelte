<!-- @component Asks before something that cannot be undone. It closes once `onconfirm` has succeeded. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import Button from './Button.svelte'
  import ProblemNote from './ProblemNote.svelte'
  import Sheet from './Sheet.svelte'
  import { Task } from './task.svelte'

  interface Props {
    open: boolean
    title: string
    action: string
    onconfirm: () => unknown
    onclose: () => void
    children: Snippet
  }

  const { open, title, action, onconfirm, onclose, children }: Props = $props()
  const task = new Task()

  function close() {
    task.problem = undefined
    onclose()
  }
</script>

<Sheet {open} {title} onclose={close}>
  <div class="text">{@render children()}</div>
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#snippet footer()}
    <Button onclick={close}>Cancel</Button>
    <Button variant="danger" busy={task.busy} onclick={async () => (await task.run(onconfirm)) && close()}>
      {action}
    </Button>
  {/snippet}
</Sheet>

<style>
  .text {
    color: var(--text-2);
    overflow-wrap: anywhere;
  }
</style>
