<!-- The agent's to-do list while it works through it, and its background tasks. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import CircleStop from '@lucide/svelte/icons/circle-stop'
  import ListChecks from '@lucide/svelte/icons/list-checks'
  import type { Remote } from '../remote'
  import Todos from '../tools/Todos.svelte'
  import type { Session, Todo } from '../wire'
  import Panel from './Panel.svelte'

  const { remote, session, todos = [] }: { remote: Remote; session: Session; todos?: Todo[] } = $props()

  const left = $derived(todos.filter((todo) => todo.status !== 'done'))
  const current = $derived(left.find((todo) => todo.status === 'active') ?? left[0])
  const tasks = $derived(session.tasks ?? [])
</script>

{#if current && session.status !== 'idle'}
  <Panel label="Progress">
    {#snippet head()}
      <ListChecks size={16} aria-hidden="true" />
      <b>{todos.length - left.length} of {todos.length}</b>
      <span class="truncate">{current.text}</span>
    {/snippet}
    <Todos {todos} />
  </Panel>
{/if}

{#if tasks.length}
  <Panel label="Background tasks">
    {#snippet head()}
      <Spinner />
      <b>{tasks.length} in the background</b>
      <span class="truncate">{tasks[0]?.title}</span>
    {/snippet}
    {#each tasks as task (task.id)}
      <div class="task">
        <span>{task.title} <span class="muted">· {task.type}</span></span>
        {#if remote.agent?.stop_task}
          <IconButton
            icon={CircleStop}
            label="Stop {task.title}"
            onclick={() => attempt(() => remote.stopTask(task.id))}
          />
        {/if}
      </div>
    {/each}
    <!-- With no turn to end, a stop ends the agent and all its tasks. -->
    {#if !remote.agent?.stop_task && session.status === 'idle'}
      <Button variant="ghost" wide onclick={() => attempt(() => remote.stop())}>Stop them all</Button>
    {/if}
  </Panel>
{/if}

<style>
  .task {
    display: flex;
    align-items: center;
    justify-content: space-between;
    min-height: var(--tap);
    padding-left: var(--s3);
    font-size: var(--text-s);
    overflow-wrap: anywhere;
  }
</style>
