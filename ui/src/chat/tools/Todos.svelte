<script lang="ts">
  import Circle from '@lucide/svelte/icons/circle'
  import CircleCheck from '@lucide/svelte/icons/circle-check'
  import CircleDot from '@lucide/svelte/icons/circle-dot'
  import type { Todo } from '../wire'

  const { todos }: { todos: Todo[] } = $props()

  const ICONS = { pending: Circle, active: CircleDot, done: CircleCheck }
  const WORDS = { pending: 'To do', active: 'In progress', done: 'Done' }
</script>

<ul aria-label="To-dos">
  {#each todos as todo, at (at)}
    {const Icon = $derived(ICONS[todo.status] ?? Circle)}
    <li class={todo.status}><Icon size={16} role="img" aria-label={WORDS[todo.status]} /><span>{todo.text}</span></li>
  {/each}
</ul>

<style>
  ul {
    margin: 0;
    padding: var(--s2) var(--s3);
    list-style: none;
    font-size: var(--text-s);
  }
  li {
    display: grid;
    grid-template-columns: 16px minmax(0, 1fr);
    gap: var(--s2);
    padding: var(--s1) 0;
    color: var(--text-2);
    overflow-wrap: anywhere;
  }
  li :global(svg) {
    margin-top: 2px;
  }
  .active {
    color: var(--text);
    font-weight: 600;
  }
  .done span {
    color: var(--text-3);
    text-decoration: line-through;
  }
  .done :global(svg) {
    color: var(--ok);
  }
</style>
