<!-- @component The launcher's model, effort and mode. A choice with one option is left out. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import { modes } from '$lib/session/labels'
  import Menu, { type MenuItem } from '$lib/ui/Menu.svelte'
  import type { Launch } from './launch.svelte'

  const { launch }: { launch: Launch } = $props()
  const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1)

  const model = $derived(launch.model && (launch.model.id || launch.provided) ? launch.model.title : 'Default model')
  const models = $derived(
    launch.models.map(({ id, title, description }) => ({
      label: title,
      hint: description,
      checked: id === launch.model?.id,
      onselect: () => launch.choose({ model: id }),
    })),
  )
  const efforts = $derived(
    [undefined, ...(launch.model?.efforts ?? [])].map((effort) => ({
      label: capital(effort ?? 'default'),
      checked: effort === launch.effort,
      onselect: () => launch.choose({ effort }),
    })),
  )
  const offered = $derived(
    launch.modes.map((mode) => ({
      ...modes[mode],
      danger: mode === 'yolo',
      checked: mode === launch.mode,
      onselect: () => launch.choose({ mode }),
    })),
  )
</script>

{#snippet choice(label: string, value: string, items: MenuItem[], danger = false)}
  {#if items.length > 1}
    <Menu {label} {items}>
      {#snippet trigger()}<span class={['truncate', { danger }]}>{value}</span><ChevronDown size={14} />{/snippet}
    </Menu>
  {/if}
{/snippet}

{@render choice('Model', model, models)}
{@render choice('Effort', launch.effort ? `${capital(launch.effort)} effort` : 'Effort', efforts)}
{@render choice('Mode', modes[launch.mode].label, offered, launch.mode === 'yolo')}

<style>
  .danger {
    color: var(--danger);
    font-weight: 700;
  }
</style>
