<!-- @component Starts a comparison from the launcher's machine, folder, mode and draft. -->
<script lang="ts">
  import Folder from '@lucide/svelte/icons/folder'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import { place } from '$lib/router.svelte'
  import FolderPicker from '$lib/session/FolderPicker.svelte'
  import { baseName, modes } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Select from '$lib/ui/Select.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { Launch } from '../launcher/launch.svelte'
  import { comparisonsOf } from './comparisons'

  const { onstarted }: { onstarted: () => void } = $props()
  const MOST = 6
  const launch = new Launch()
  const task = new Task()
  const picker = place('folder')
  const { machine, draft } = $derived(launch)
  const installed = $derived(launch.agents.filter(({ problem }) => !problem))
  let chosen = $state.raw<Schemas['Contender'][]>([])

  const has = (agent: string, model: string) => chosen.some((one) => one.agent === agent && one.model === model)

  function toggle(agent: string, model: string) {
    const others = chosen.filter((one) => one.agent !== agent || one.model !== model)
    chosen = has(agent, model) ? others : [...others, { agent, model }].slice(0, MOST)
  }

  async function start() {
    const body = { dir: launch.dir, prompt: draft.text, mode: launch.mode, contenders: chosen }
    await call(machine.api.POST('/api/v1/comparisons', { body }))
    if (draft.text === body.prompt) draft.change({ text: '' })
    await comparisonsOf(machine).refresh()
    onstarted()
  }
</script>

<Group note="Each gets a worktree of its own. Then you keep the best." padded>
  <Field label="Task" multiline bind:value={() => draft.text, (text) => draft.change({ text })} />
  <Select
    label="Mode"
    value={launch.mode}
    options={launch.modes.map((value) => ({ value, label: modes[value].label }))}
    onchange={(mode) => launch.choose({ mode })}
  />
</Group>
<Group>
  <Row
    title={launch.dir ? baseName(launch.dir) : 'Choose a repository'}
    detail="On {machine.name}"
    icon={Folder}
    onclick={() => picker.show()}
  />
</Group>
{#each installed as agent (agent.name)}
  <Group title={agent.title} padded>
    <div class="models" role="group" aria-label={agent.title}>
      {#each agent.models?.length ? agent.models : [{ id: '', title: 'Default' }] as { id, title } (id)}
        <Button
          variant={has(agent.name, id) ? 'primary' : 'secondary'}
          aria-pressed={has(agent.name, id)}
          onclick={() => toggle(agent.name, id)}
        >
          {title.replace(/ \(.*/, '')}
        </Button>
      {/each}
    </div>
  </Group>
{/each}
<div class="start">
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
  <Button
    wide
    variant="primary"
    busy={task.busy}
    disabled={chosen.length < 2 || !draft.text.trim() || !launch.dir}
    onclick={() => task.run(start)}
  >
    {chosen.length < 2 ? 'Choose two or more' : `Start ${chosen.length} sessions`}
  </Button>
</div>
<FolderPicker {machine} open={picker.open} onpick={(dir) => launch.choose({ dir })} onclose={() => picker.close()} />

<style>
  .models {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s2);
  }
  .start {
    position: sticky;
    bottom: 0;
    display: grid;
    gap: var(--s2);
    padding-block: var(--s2);
    background: var(--bg);
  }
</style>
