<!-- A session's two chips, with what its agent offers. -->
<script lang="ts">
  import Slot from '$lib/features/Slot.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import type { Remote } from '../remote'
  import type { Catalog, Model, Session } from '../wire'
  import ModeChip from './ModeChip.svelte'
  import ModelChip from './ModelChip.svelte'

  const { remote, session, catalog }: { remote: Remote; session: Session; catalog?: Catalog } = $props()

  const { spec } = $derived(session)
  const models = $derived(catalog?.models ?? [])
  const model = $derived(models.find(({ id }) => id === (spec.model ?? '')))
  const offered = $derived(remote.modes.filter((mode) => !(mode === 'auto' && model?.no_auto)))

  /** An effort or a mode that the new model lacks goes back to the default. */
  function choose({ id, efforts = [], no_auto }: Model) {
    const effort = efforts.includes(spec.effort ?? '') ? undefined : ''
    return remote.change({ model: id, effort, mode: no_auto && spec.mode === 'auto' ? 'ask' : undefined })
  }
</script>

<ModeChip
  mode={spec.mode}
  {offered}
  uncontained={remote.agent?.uncontained}
  onchange={(mode) => attempt(() => remote.change({ mode }))}
/>
<ModelChip
  {models}
  model={spec.model}
  effort={spec.effort}
  account={spec.account}
  onmodel={choose}
  oneffort={(effort) => remote.change({ effort })}
>
  <Slot name="modelSheet" props={{ machine: remote.machine, session }} />
</ModelChip>
