<script lang="ts">
  import Cpu from '@lucide/svelte/icons/cpu'
  import Plus from '@lucide/svelte/icons/plus'
  import Trash from '@lucide/svelte/icons/trash-2'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { place } from '$lib/router.svelte'
  import ScheduleWarning from '$lib/session/ScheduleWarning.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import Editor from './Editor.svelte'

  const { machine }: { machine: Machine } = $props()
  const resource = $derived(machine.resource('accounts', () => call(machine.api.GET('/api/v1/providers'))))
  const providers = $derived(resource.value?.providers ?? [])
  const custom: Schemas['ProviderPreset'] = { name: '', title: 'Another', api: 'responses', base_url: '', models: [] }
  const presets = $derived(resource.value ? [...resource.value.presets, custom] : [])
  /** Holds a provider's name, or "+" and a preset's. */
  const sheet = place('provider')
  const stored = $derived(providers.find(({ name }) => name === sheet.value))
  const start = $derived(stored ?? presets.find(({ name }) => `+${name}` === sheet.value))
  let removing = $state('')

  const remove = (name: string) => call(machine.api.DELETE('/api/v1/providers/{name}', { params: { path: { name } } }))
</script>

<Screen title="Providers" subtitle={machines.several ? machine.name : undefined} back="/app/settings">
  {#if resource.problem}<ProblemNote problem={resource.problem} />{/if}
  {#if providers.length}
    <Group note="Choose one as a session's account.">
      {#each providers as { name, models, problem } (name)}
        {const detail = $derived(
          problem ? 'Its key is missing. Tap to give it again' : models.map((m) => m.name).join(', '),
        )}
        <Row title={name} {detail} icon={Cpu} onclick={() => sheet.show(name)}>
          <IconButton icon={Trash} label="Remove {name}" onclick={() => (removing = name)} />
        </Row>
      {/each}
    </Group>
  {/if}
  {#if presets.length}
    <Group
      title="Add a provider"
      note="Claude Code keeps its tools and approvals, and another model answers. You need an API key, or a server of your own."
    >
      {#each presets as { name, title, base_url } (name)}
        <Row
          {title}
          detail={base_url || 'Any Responses or Messages endpoint'}
          icon={Plus}
          onclick={() => sheet.show(`+${name}`)}
        />
      {/each}
    </Group>
  {/if}
</Screen>

{#key sheet.value}
  {#if start}<Editor {machine} {start} {stored} onclose={() => sheet.close()} />{/if}
{/key}

<Confirm
  open={!!removing}
  title="Remove {removing}?"
  action="Remove"
  onconfirm={() => remove(removing)}
  onclose={() => (removing = '')}
>
  Its key is forgotten. Its sessions keep their conversations, and wait for you to choose another account.
  {#if removing}<ScheduleWarning {machine} needs={(s) => s.agent === 'claude-code' && s.account === removing} />{/if}
</Confirm>
