<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up'
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import Folder from '@lucide/svelte/icons/folder'
  import Monitor from '@lucide/svelte/icons/monitor'
  import Slot from '$lib/features/Slot.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { place } from '$lib/router.svelte'
  import FolderPicker from '$lib/session/FolderPicker.svelte'
  import { withTilde } from '$lib/session/folders'
  import { baseName } from '$lib/session/labels'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Choices from './Choices.svelte'
  import { Launch } from './launch.svelte'

  const { launch = new Launch(), focus }: { launch?: Launch; focus?: boolean } = $props()
  const { machine, dir, draft, task } = $derived(launch)
  const picker = place('folder')
  const setExtra: Launch['setExtra'] = (...extra) => launch.setExtra(...extra)

  const targets = $derived(
    machines.all.map(({ key, name, offline }) => ({
      label: name,
      hint: offline ? 'Offline' : undefined,
      checked: key === machine.key,
      onselect: () => launch.useMachine(key),
    })),
  )

  function start() {
    if (dir) void launch.start()
    else picker.show()
  }

  // Safari ends a composition before its Enter arrives, which then has only the key code to tell it by.
  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === 229) return
    if (!event.metaKey && !event.ctrlKey && !matchMedia('(hover: hover)').matches) return
    event.preventDefault()
    if (draft.value.trim()) start()
  }
</script>

<section aria-label="Launcher">
  {#if task.problem}
    <ProblemNote problem={task.problem} />
  {:else if launch.agent?.problem}
    <ProblemNote tone="attention" problem={launch.agent.problem} />
  {/if}
  <div class={['card', launch.mode]}>
    <div class="where">
      {#if machines.several}
        <Menu label="Machine" items={targets}>
          {#snippet trigger()}<Monitor size={16} /><span class="truncate">{machine.name}</span>{/snippet}
        </Menu>
      {/if}
      <button type="button" class="folder" aria-haspopup="dialog" onclick={() => picker.show()}>
        <Folder size={16} />
        {#if dir}<span class="sr-only">Folder:</span>{/if}
        <b class="truncate">{dir ? baseName(dir) : 'Choose a folder'}</b>
        <small class="truncate">
          {launch.workspace ? `in ${launch.workspace}` : withTilde(dir, machine.home.value)}
        </small>
        <ChevronDown size={14} />
      </button>
    </div>
    <textarea
      aria-label="Prompt"
      placeholder="What should the agent do?"
      rows="3"
      bind:value={draft.value}
      {onkeydown}
      {@attach (field) => void (focus && field.focus())}></textarea>
    <div class="how">
      <div class="choices">
        <Choices {launch} />
        {#key machine}
          <Slot name="launcher" props={{ machine, dir, agent: launch.agent?.name ?? '', set: setExtra }} />
        {/key}
      </div>
      <IconButton variant="primary" icon={ArrowUp} label="Start" busy={task.busy} onclick={start} />
    </div>
  </div>
</section>
<FolderPicker {machine} open={picker.open} onpick={(dir) => launch.choose({ dir })} onclose={() => picker.close()} />

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
  }
  .card {
    border: 1px solid var(--fill-strong);
    border-radius: 22px;
    background: var(--surface);
    box-shadow: 0 2px 12px #0000000d;
  }
  .card:has(textarea:focus) {
    border-color: var(--line-strong);
  }
  .card.yolo {
    border-color: var(--danger);
    box-shadow: 0 0 0 1px var(--danger);
  }
  .where {
    display: flex;
    padding: 0 var(--s2);
    border-bottom: 1px solid var(--line);
  }
  .where > :global([aria-haspopup='menu']) {
    flex: none;
    max-width: 45%;
  }
  .folder {
    position: relative;
    display: flex;
    flex: 1;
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
  textarea {
    display: block;
    width: 100%;
    min-height: 5rem;
    max-height: calc(var(--viewport-height) * 0.3);
    padding: var(--s3) var(--s4) 0;
    border: 0;
    outline: 0;
    background: none;
    resize: none;
    field-sizing: content;
  }
  .how {
    display: flex;
    align-items: flex-end;
    gap: var(--s1);
    padding: 0 var(--s2) var(--s2);
  }
  .choices {
    display: flex;
    flex: 1;
    flex-wrap: wrap;
    align-items: center;
    min-width: 0;
  }
</style>
