<!-- The mode, the model and its effort, as the agent offers them. -->
<script lang="ts">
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
  import ClipboardList from '@lucide/svelte/icons/clipboard-list'
  import Cpu from '@lucide/svelte/icons/cpu'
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
    /** Stop shares the row. */
    tight: boolean
  }
  const { remote, spec, catalog, tight }: Props = $props()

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
  const efforts = $derived(['', ...(model?.efforts ?? [])])

  /** An effort or a mode that the new model lacks goes back to the default. */
  function choose({ id, efforts = [], no_auto }: Model) {
    const effort = efforts.includes(spec.effort ?? '') ? undefined : ''
    return task.run(() =>
      remote.change({ model: id, effort, mode: no_auto && spec.mode === 'auto' ? 'ask' : undefined }),
    )
  }
</script>

<span class={['mode', spec.mode, { tight }]}>
  <Menu label="Mode" {items}>
    {#snippet trigger()}<Icon size={16} /><span class="truncate">{modes[spec.mode]?.label ?? spec.mode}</span>{/snippet}
  </Menu>
</span>
{#if models.length}
  <button type="button" class={{ tight }} aria-haspopup="dialog" onclick={() => sheet.show()}>
    <span class="sr-only">Model:</span>
    <Cpu size={16} />
    <span class="truncate">
      {(model?.title ?? spec.model ?? 'Default').replace(/ \(.*/, '')}{spec.effort ? ` · ${spec.effort}` : ''}
    </span>
  </button>
{/if}

<Sheet open={sheet.open} title="Model" onclose={() => sheet.close()}>
  <Group>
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
    min-width: var(--tap);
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
    flex-shrink: 8;
    gap: 6px;
    align-items: center;
    min-width: var(--tap);
    min-height: var(--tap);
    padding: 0 var(--s2);
    border-radius: var(--radius);
    color: var(--text-2);
    font-size: var(--text-s);
    font-weight: 500;
  }
  /* When room runs out, the model keeps its name and the mode its icon. */
  @media (max-width: 480px) {
    button.tight > :global(svg) {
      display: none;
    }
  }
  @media (max-width: 380px) {
    .tight.mode > :global(button) {
      justify-content: center;
    }
    .tight.mode .truncate {
      position: absolute;
      width: 1px;
      clip-path: inset(50%);
    }
  }
  @media (hover: hover) {
    button:hover {
      background: var(--fill);
    }
  }
</style>
