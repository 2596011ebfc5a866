<!-- @component The project's named commands. Each runs as if it had been typed with a `!`. -->
<script lang="ts">
  import Play from '@lucide/svelte/icons/play'
  import type { Slots } from '$lib/features/feature'
  import { folderOf } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { runCommand } from '../commands/api'
  import { projectAt } from './projects'

  const { machine, session }: Slots['aboveComposer'] = $props()

  const dir = $derived(folderOf(session))
  const commands = $derived(projectAt(machine, dir).value?.commands ?? [])
  let starting = $state<string>()

  async function run(command: string) {
    starting = command
    await attempt(() => runCommand(machine, session.id, command))
    starting = undefined
  }
</script>

{#if commands.length && !session.archived}
  <div role="group" aria-label="The project’s commands">
    {#each commands as { name, command } (name)}
      <Button variant="ghost" icon={Play} title={command} busy={starting === command} onclick={() => run(command)}>
        {name}
      </Button>
    {/each}
  </div>
{/if}

<style>
  div {
    display: flex;
    flex: none;
    overflow-x: auto;
    font-size: var(--text-s);
  }
  :global(:root.keyboard) div {
    display: none;
  }
</style>
