<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import type { Remote } from '../remote'
  import type { Problem } from '../wire'

  const { remote, id, text, onclose }: { remote: Remote; id: string; text: string; onclose: () => void } = $props()

  let edited = $derived(text)
  let busy = $state(false)
  let problem = $state.raw<Problem>()

  async function save() {
    busy = true
    await remote.editPrompt(id, edited).then(onclose, (error) => (problem = problemOf(error)))
    busy = false
  }

  function keep() {
    remote.draft.restore([{ text: edited }])
    onclose()
  }
</script>

<Sheet open title="Edit queued prompt" {onclose}>
  <Field label="Prompt" multiline rows={6} bind:value={edited} />
  {#if problem}<ProblemNote {problem} />{/if}
  {#snippet footer()}
    {#if problem?.code === 'not_found'}
      <Button variant="primary" wide onclick={keep}>Move to draft</Button>
    {:else}
      <Button variant="primary" wide {busy} onclick={save}>Save</Button>
    {/if}
  {/snippet}
</Sheet>
