<!-- @component Asks the owner for leave to prompt, and shows the code that they approve. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { spaced } from '../words'
  import type { Visit } from './visit.svelte'

  const { visit, code }: { visit: Visit; code?: string } = $props()
  const task = new Task()
  let name = $state('')

  function submit(event: SubmitEvent) {
    event.preventDefault()
    void task.run(() => visit.join(name))
  }
</script>

<div class="join">
  {#if code}
    <div class="waiting" role="status">
      <p class="muted">Tell the owner this code, so they can let you in.</p>
      <b class="mono">{spaced(code)}</b>
    </div>
  {:else}
    {#if task.problem}<ProblemNote problem={task.problem} />{/if}
    <form onsubmit={submit}>
      <Field label="Your name, to join in" bind:value={name} maxlength={40} autocomplete="name" required />
      <Button type="submit" variant="primary" busy={task.busy}>Ask to join</Button>
    </form>
  {/if}
</div>

<style>
  .join {
    display: grid;
    gap: var(--s2);
    padding: var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius-l);
    background: var(--surface);
  }
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: var(--s2);
    align-items: end;
  }
  .waiting {
    font-size: var(--text-s);
    text-align: center;
  }
  b {
    font-size: var(--text-xl);
    letter-spacing: 0.08em;
  }
</style>
