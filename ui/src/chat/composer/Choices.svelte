<!-- The composer's two chips: the mode, always in full, and the model with its effort and account. -->
<script lang="ts">
  import Slot from '$lib/features/Slot.svelte'
  import { place } from '$lib/router.svelte'
  import { modes } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import ClipboardList from '@lucide/svelte/icons/clipboard-list'
  import Hand from '@lucide/svelte/icons/hand'
  import Pencil from '@lucide/svelte/icons/pencil'
  import Sparkles from '@lucide/svelte/icons/sparkles'
  import Zap from '@lucide/svelte/icons/zap'
  import type { Remote } from '../remote'
  import type { Catalog, Model, Session } from '../wire'

  interface Props {
    remote: Remote
    spec: Session['spec']
    catalog?: Catalog
  }
  const { remote, spec, catalog }: Props = $props()

  const ICONS = { ask: Hand, accept_edits: Pencil, plan: ClipboardList, auto: Sparkles, yolo: Zap }
  const sheet = place('model')
  const task = new Task()
  const models = $derived(catalog?.models ?? [])
  const model = $derived(models.find(({ id }) => id === (spec.model ?? '')))
  const Icon = $derived(ICONS[spec.mode] ?? Hand)
  const items = $derived(
    remote.modes
      .filter((mode) => !(mode === 'auto' && model?.no_auto))
      .map((mode) => ({
        ...modes[mode],
        icon: ICONS[mode],
        checked: mode === spec.mode,
        danger: mode === 'yolo',
        onselect: () => attempt(() => remote.change({ mode })),
      })),
  )
  const session = $derived(remote.machine.session(remote.id))
  const name = $derived((model?.title ?? spec.model ?? 'Default').replace(/ \(.*/, ''))
  const efforts = $derived(['', ...(model?.efforts ?? [])])

  /** An effort or a mode that the new model lacks goes back to the default. */
  function choose({ id, efforts = [], no_auto }: Model) {
    const effort = efforts.includes(spec.effort ?? '') ? undefined : ''
    return task.run(() =>
      remote.change({ model: id, effort, mode: no_auto && spec.mode === 'auto' ? 'ask' : undefined }),
    )
  }
</script>

<span class={['mode', spec.mode]}>
  <Menu label="Mode" {items}>
    {#snippet trigger()}<Icon size={16} /><span class="label">{modes[spec.mode]?.label ?? spec.mode}</span>{/snippet}
  </Menu>
</span>
<button type="button" aria-haspopup="dialog" onclick={() => sheet.show()}>
  <span class="sr-only">Model:</span>
  <span class="truncate">{[name, spec.effort, spec.account].filter(Boolean).join(' · ')}</span>
  <ChevronDown size={14} />
</button>

<Sheet open={sheet.open} title="How it runs" onclose={() => sheet.close()}>
  {#if session}<Slot name="modelSheet" props={{ machine: remote.machine, session }} />{/if}
  <Group title="Model" note={models.length ? undefined : 'The agent has named no models to choose from.'}>
    {#each models as option (option.id)}
      <Row title={option.title} detail={option.description} checked={option === model} onclick={() => choose(option)} />
    {/each}
  </Group>
  {#if efforts.length > 1}
    <Group title="Effort" note="More effort thinks for longer, and costs more." padded>
      <div class="efforts">
        {#each efforts as effort (effort)}
          {const chosen = $derived(effort === (spec.effort ?? ''))}
          <Button
            variant={chosen ? 'primary' : 'secondary'}
            aria-pressed={chosen}
            onclick={() => task.run(() => remote.change({ effort }))}
          >
            {effort || 'default'}
          </Button>
        {/each}
      </div>
    </Group>
  {/if}
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
</Sheet>

<style>
  .mode {
    display: flex;
  }
  .label {
    line-height: 1.1;
    text-align: start;
  }
  .efforts {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: var(--s2);
  }
  .yolo > :global(button) {
    color: var(--danger);
    font-weight: 700;
  }
  button {
    position: relative;
    display: flex;
    /* It takes only the room that the mode leaves. */
    flex: 1000 1 0;
    gap: 2px;
    align-items: center;
    min-width: var(--tap);
    max-width: max-content;
    min-height: var(--tap);
    padding: 0 var(--s2);
    border-radius: var(--radius);
    color: var(--text-2);
    font-size: var(--text-s);
    font-weight: 500;
  }
  @media (hover: hover) {
    button:hover {
      background: var(--fill);
    }
  }
</style>
