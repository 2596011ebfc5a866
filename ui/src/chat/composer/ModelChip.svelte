<!-- One chip, and its sheet, for a model, its effort and the account. -->
<script lang="ts">
  import { place } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import type { Snippet } from 'svelte'
  import type { Model } from '../wire'

  interface Props {
    models: Model[]
    /** The chosen model's id. */
    model?: string
    effort?: string
    account?: string
    onmodel: (model: Model) => unknown
    /** The default effort is the empty one. */
    oneffort: (effort: string) => unknown
    /** What comes first in the sheet, since it decides which models there are. */
    children?: Snippet
  }
  const { models, model = '', effort = '', account, onmodel, oneffort, children }: Props = $props()

  const sheet = place('model')
  const task = new Task()
  const chosen = $derived(models.find(({ id }) => id === model))
  const name = $derived((chosen?.title ?? (model || 'Default')).replace(/ \(.*/, ''))
  // Room is short, so a default model gives way to what has been chosen.
  const label = $derived([name !== 'Default' && name, effort, account].filter(Boolean).join(' · ') || name)
</script>

<button type="button" aria-haspopup="dialog" onclick={() => sheet.show()}>
  <span class="sr-only">Model:</span>
  <span class="truncate">{label}</span>
  <ChevronDown size={14} />
</button>

<Sheet open={sheet.open} title="How it runs" onclose={() => sheet.close()}>
  {@render children?.()}
  <Group title="Model">
    {#each models as option (option.id)}
      <Row
        title={option.title}
        detail={option.description}
        checked={option === chosen}
        onclick={() => task.run(async () => onmodel(option))}
      />
    {:else}
      <Row title={name} detail="The agent has named no others." />
    {/each}
  </Group>
  {#if chosen?.efforts?.length}
    <Group title="Effort" note="More effort thinks for longer, and costs more." padded>
      <div class="efforts">
        {#each ['', ...chosen.efforts] as option (option)}
          <Button
            variant={option === effort ? 'primary' : 'secondary'}
            aria-pressed={option === effort}
            onclick={() => task.run(async () => oneffort(option))}
          >
            {option || 'default'}
          </Button>
        {/each}
      </div>
    </Group>
  {/if}
  {#if task.problem}<ProblemNote problem={task.problem} />{/if}
</Sheet>

<style>
  .efforts {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: var(--s2);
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
