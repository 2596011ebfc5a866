<!-- @component A row that shows a setting, and opens a sheet to change it. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { asTyped } from '../commands/words'
  import Suggested from './Suggested.svelte'

  interface Props {
    label: string
    value?: string
    empty?: string
    hint?: string
    suggested?: string
    multiline?: boolean
    save: (text: string) => unknown
  }
  const { label, value = '', empty = 'None', hint, suggested, multiline, save }: Props = $props()

  const task = new Task()
  let open = $state(false)
  let text = $state('')

  function edit() {
    text = value
    task.problem = undefined
    open = true
  }

  async function done() {
    open = text !== value && !(await task.run(() => save(asTyped(text))))
  }
</script>

<Row title={label} detail={value.replaceAll('\n', ', ') || empty} onclick={edit} />
<Sheet {open} title={label} onclose={() => (open = false)}>
  <Field mono {label} {hint} {multiline} bind:value={text} />
  <Suggested value={suggested} bind:into={text} />
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#snippet footer()}<Button variant="primary" busy={task.busy} onclick={done}>Save</Button>{/snippet}
</Sheet>
