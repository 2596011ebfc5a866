<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { addByName } from './roster.svelte'

  const { onclose }: { onclose: () => void } = $props()
  const form = $props.id()
  const task = new Task()
  let name = $state('')

  async function add(event: SubmitEvent) {
    event.preventDefault()
    if (name.trim() && (await task.run(() => addByName(name)))) onclose()
  }
</script>

<Sheet open title="Add a machine" {onclose}>
  <form id={form} onsubmit={add}>
    <Field
      label="Name or link"
      hint="Whoever controls that machine can then act as you on this one. Add only your own."
      placeholder="perch-laptop"
      mono
      bind:value={name}
    />
  </form>
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#snippet footer()}
    <Button variant="primary" type="submit" {form} busy={task.busy} disabled={!name.trim()}>Trust and add</Button>
  {/snippet}
</Sheet>
