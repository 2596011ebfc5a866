<!-- A file in the editor. What is typed stays on this device until it is saved or discarded. -->
<script lang="ts">
  import type { Stored } from '$lib/storage/stored.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import { holdUpdates } from '$lib/updates'
  import Undo from '@lucide/svelte/icons/undo-2'
  import X from '@lucide/svelte/icons/x'
  import { onMount, untrack } from 'svelte'
  import { copy } from '../chat/files'
  import Code from './code/Code.svelte'
  import type { FileView, Folders } from './folders'
  import Header from './Header.svelte'
  import { wrapping, type Edit } from './kept'

  interface Props {
    folders: Folders
    path: string
    /** The file as it is now, if it can be read. */
    view?: FileView
    edit: Stored<Edit | undefined>
    onsaved: () => unknown
  }
  const { folders, path, view, edit, onsaved }: Props = $props()

  const [kept, began] = untrack(() => [edit, edit.value!] as const)
  const saving = new Task()
  let text = $state.raw(began.text)
  let discarding = $state(false)
  let code: Code
  const outdated = $derived(!!view && view.version !== began.version && view.text !== text && !saving.busy)
  const problem = $derived(
    saving.problem ??
      (outdated
        ? { detail: 'This file has changed since you began.', remedy: 'Copy what you wrote, and edit it as it is now.' }
        : kept.fragile && { detail: 'This device has no room for your edit.', remedy: 'A reload would lose it.' }),
  )

  function onchange(typed: string, line: number) {
    text = typed
    kept.value = { version: began.version, text, line }
  }

  const save = () =>
    saving.run(async () => {
      await folders.save({ path, version: began.version, text })
      await onsaved()
      kept.value = undefined
      toast('Saved')
    })

  function cancel() {
    if (text === view?.text) kept.value = undefined
    else discarding = true
  }

  onMount(holdUpdates)
</script>

<Header {path} {view}>
  {#snippet start()}<IconButton icon={X} label="Stop editing" disabled={saving.busy} onclick={cancel} />{/snippet}
  <IconButton icon={Undo} label="Undo typing" disabled={saving.busy} onclick={() => code.undo()} />
  <Button variant="primary" busy={saving.busy} onclick={save}>Save</Button>
</Header>
{#if problem}
  <div class="problem">
    <ProblemNote {problem}>
      <Button onclick={() => attempt(() => copy(text).then(() => toast('Copied')))}>Copy my text</Button>
    </ProblemNote>
  </div>
{/if}
<Code
  {path}
  text={began.text}
  firstLine={1}
  wrap={wrapping.value}
  opensAt={began.line}
  editing={{ onchange, onsave: save }}
  frozen={saving.busy}
  bind:this={code}
/>
<Confirm
  open={discarding}
  title="Discard your edit?"
  action="Discard"
  onconfirm={() => (kept.value = undefined)}
  onclose={() => (discarding = false)}
>
  The file stays as it is on the machine.
</Confirm>

<style>
  .problem {
    padding: var(--s2);
  }
</style>
