<!-- @component The rows of a project's buttons, and the way to add one. It goes inside a Group. -->
<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus'
  import X from '@lucide/svelte/icons/x'
  import type { Schemas } from '$lib/api/types'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { asTyped } from '../commands/words'

  type Named = Schemas['NamedCommand']
  const { commands, save }: { commands: Named[]; save: (commands: Named[]) => Promise<unknown> } = $props()

  const task = new Task()
  let edited = $state<Named & { at: number }>()

  function edit(at: number) {
    task.problem = undefined
    edited = { name: '', command: '', ...commands[at], at }
  }

  async function done() {
    const { at, name, command } = edited!
    if (await task.run(() => save(commands.toSpliced(at, 1, { name, command: asTyped(command) })))) edited = undefined
  }
</script>

{#each commands as { name, command }, at (name)}
  <Row title={name} detail={command} onclick={() => edit(at)}>
    <IconButton icon={X} label="Remove {name}" onclick={() => attempt(() => save(commands.toSpliced(at, 1)))} />
  </Row>
{/each}
<Row icon={Plus} title="Add a button" onclick={() => edit(commands.length)} />
<Sheet open={!!edited} title="A button" onclose={() => (edited = undefined)}>
  {#if edited}
    <Field label="Name" placeholder="Dev" maxlength={30} bind:value={edited.name} />
    <Field mono label="Command" placeholder="npm run dev" bind:value={edited.command} />
  {/if}
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  {#snippet footer()}<Button variant="primary" busy={task.busy} onclick={done}>Save</Button>{/snippet}
</Sheet>
