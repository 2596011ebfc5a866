<!-- Edits a queued prompt, which the machine holds back meanwhile. The edit survives a reload. -->
<script lang="ts">
  import { editOf, type Edit } from '$lib/machine/draft'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { onDestroy, untrack } from 'svelte'
  import type { Remote } from '../remote'
  import type { Problem } from '../wire'
  import { Hold } from './hold'

  const props: { remote: Remote; edit: Edit } = $props()
  const { remote, edit } = untrack(() => ({ ...props }))
  const { machine } = remote
  const kept = editOf(machine, remote.id)
  const hold = new Hold(machine, remote.id, edit.id)
  const saving = new Task()
  let refusal = $state.raw<Problem>()
  let undecided = $state(false)

  const text = $derived(kept.value?.text ?? edit.text)
  const changed = $derived(text !== edit.was)
  const gone = $derived(!saving.busy && !machine.session(remote.id)?.queue?.some(({ id }) => id === edit.id))

  $effect(() => {
    if (machine.online) return hold.keep((problem) => (refusal = problem))
  })

  // Leaving the chat keeps the changes and the hold. With no changes, there is nothing to wait for.
  onDestroy(() => {
    const now = kept.value
    if (now?.id === edit.id && now.text === now.was) discard()
  })

  const save = () =>
    saving.run(async () => {
      await hold.end(text)
      kept.value = undefined
    })

  function discard() {
    kept.value = undefined
    void attempt(() => hold.end())
  }

  function moveToDraft() {
    remote.draft.restore([{ text }])
    kept.value = undefined
  }

  function onclose() {
    if (!changed) discard()
    else if (gone) moveToDraft()
    else undecided = true
  }
</script>

<Sheet open title="Edit queued prompt" {onclose}>
  <Field label="Prompt" multiline rows={6} bind:value={() => text, (text) => (kept.value = { ...edit, text })} />
  {#if gone}
    <ProblemNote problem={{ detail: 'This prompt is no longer queued: it has started, or was removed.' }} />
  {:else if saving.problem}
    <ProblemNote problem={saving.problem} />
  {:else if undecided && changed}
    <ProblemNote tone="attention" problem={{ detail: 'Save your changes, or discard them.' }} />
  {:else if refusal || machine.offline}
    <ProblemNote
      tone="attention"
      problem={{ detail: `${machine.name} has not confirmed that the prompt will wait.` }}
    />
  {:else}
    <p class="muted">It does not start while you edit it.</p>
  {/if}
  {#snippet footer()}
    <Button onclick={discard}>{changed ? 'Discard changes' : 'Cancel'}</Button>
    {#if gone}
      <Button variant="primary" onclick={moveToDraft}>Move to draft</Button>
    {:else}
      <Button variant="primary" busy={saving.busy} onclick={save}>Save</Button>
    {/if}
  {/snippet}
</Sheet>
