<!-- @component Where the session will work: its machine, its folder, its agent and its worktree. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import Folder from '@lucide/svelte/icons/folder'
  import Monitor from '@lucide/svelte/icons/monitor'
  import X from '@lucide/svelte/icons/x'
  import { machines } from '$lib/machine/machines.svelte'
  import { withTilde } from '$lib/session/folders'
  import { baseName } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import { signedOut } from '../accounts/logins'
  import type { Launch } from './launch.svelte'
  import Worktree from './Worktree.svelte'

  const { launch, onbrowse }: { launch: Launch; onbrowse: () => void } = $props()
  const { machine, dir } = $derived(launch)

  const targets = $derived(
    machines.all.map(({ key, name, offline }) => ({
      label: name,
      hint: offline ? 'Offline' : undefined,
      checked: key === machine.key,
      onselect: () => launch.useMachine(key),
    })),
  )
  const agents = $derived(
    launch.agents.map(({ name, title, problem }) => ({
      label: title,
      hint: problem ? 'Not installed' : signedOut(machine, name) ? 'Not signed in' : undefined,
      checked: name === launch.agent?.name,
      onselect: () => launch.choose({ agent: name }),
    })),
  )
</script>

<div class="where">
  <button type="button" class="folder" aria-haspopup="dialog" onclick={onbrowse}>
    <Folder size={16} />
    {#if dir}<span class="sr-only">Folder:</span>{/if}
    <b class="truncate">{dir ? baseName(dir) : 'Choose a folder'}</b>
    <small class="truncate">{withTilde(dir, machine.home.value)}</small>
    <ChevronDown size={14} />
  </button>
  {#if machines.several}
    <Menu label="Machine" items={targets}>
      {#snippet trigger()}<Monitor size={16} /><span class="truncate">{machine.name}</span>{/snippet}
    </Menu>
  {/if}
  {#if agents.length > 1}
    <Menu label="Agent" items={agents}>
      {#snippet trigger()}<span class="truncate">{launch.agent?.title}</span><ChevronDown size={14} />{/snippet}
    </Menu>
  {/if}
  <Worktree {launch} />
  {#if launch.workspace}
    <Button
      variant="ghost"
      icon={X}
      aria-label="Not in workspace {launch.workspace}"
      onclick={() => (launch.workspace = '')}
    >
      <span class="truncate">{launch.workspace}</span>
    </Button>
  {/if}
</div>

<style>
  .where {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    padding: 0 var(--s2);
    border-bottom: 1px solid var(--line);
  }
  .folder {
    position: relative;
    display: flex;
    flex: 1 1 9rem;
    align-items: center;
    gap: 6px;
    min-width: 0;
    min-height: var(--tap);
    padding: 0 var(--s2);
    border-radius: var(--radius);
    color: var(--text-2);
    font-size: var(--text-s);
    text-align: left;
  }
  b {
    color: var(--text);
    font-weight: 600;
  }
  small {
    flex: 1 1 0;
    color: var(--text-3);
    font-size: var(--text-xs);
  }
</style>
