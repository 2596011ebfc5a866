<!-- @component The check's last run, and the field that sets its command. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import type { Schemas } from '$lib/api/types'
  import { moment } from '$lib/local-times'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { asTyped } from '../commands/words'
  import { fileHref } from '../files/open'
  import Suggested from '../projects/Suggested.svelte'
  import type { Status } from './status.svelte'

  interface Props {
    status: Status
    check: Schemas['CheckStatus']
    known: boolean
    suggested?: string
    onclose: () => void
  }

  const { status, check, known, suggested, onclose }: Props = $props()
  const task = new Task()
  const problem = $derived(task.problem ?? status.problem)
  const more = $derived((check.changed ?? 0) - (check.paths?.length ?? 0))
  let command = $state(untrack(() => check.command))

  async function save() {
    const typed = command === check.command ? command : asTyped(command)
    if (await task.run(() => status.set(typed))) onclose()
  }
</script>

<Sheet open title="The project's check" {onclose}>
  {#if known && check.run}
    {const { by, started_at, status: exit } = $derived(check.run)}
    <div>
      <strong>{check.summary}</strong>
      <p>
        {by === 'agent' ? 'The agent' : 'You'} started it at {moment(started_at, Date.now())}.
        {#if exit}It exited with {exit}.{/if}
        {check.reason ?? 'Its output is in the chat.'}
      </p>
    </div>
    {#if check.paths?.length}
      <ul>
        {#each check.paths as path, index (index)}<li><a href={fileHref(path)}>{path}</a></li>{/each}
        {#if more > 0}<li>and {more} more</li>{/if}
      </ul>
    {/if}
  {/if}
  <Field
    label="Command"
    mono
    placeholder="make test"
    hint="For every session in this folder and its worktrees. It counts whether you or the agent runs it."
    bind:value={command}
    onkeydown={(event) => event.key === 'Enter' && !event.isComposing && save()}
  />
  <Suggested value={suggested} bind:into={command} />
  {#if problem}<ProblemNote {problem} />{/if}
  {#snippet footer()}
    <Button variant="primary" busy={task.busy} disabled={command === check.command} onclick={save}>Save</Button>
  {/snippet}
</Sheet>

<style>
  p {
    color: var(--text-2);
  }
  ul {
    margin: 0;
    padding: 0;
    font: var(--text-s) var(--mono);
    list-style: none;
    overflow-wrap: anywhere;
  }
  a {
    display: flex;
    align-items: center;
    min-height: var(--tap);
  }
</style>
