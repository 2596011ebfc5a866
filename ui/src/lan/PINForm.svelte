<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'

  interface Props {
    /** The PIN is being chosen, so it is shown as it is typed. */
    choosing?: boolean
    action: string
    submit: (pin: string) => Promise<unknown>
  }

  const { choosing, action, submit }: Props = $props()
  const task = new Task()
  let pin = $state('')

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault()
    if ((await task.run(() => submit(pin))) || !choosing) pin = ''
  }
</script>

<form {onsubmit}>
  <Field
    label={choosing ? 'New PIN' : 'PIN'}
    hint={choosing ? '6 to 12 digits. It is not shown again.' : undefined}
    type={choosing ? 'text' : 'password'}
    autocomplete={choosing ? 'off' : 'current-password'}
    inputmode="numeric"
    maxlength={40}
    mono
    bind:value={pin}
  />
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  <Button type="submit" variant="primary" wide busy={task.busy} disabled={!pin.trim()}>{action}</Button>
</form>

<style>
  form {
    display: grid;
    gap: var(--s3);
    width: 100%;
    text-align: left;
  }
</style>
