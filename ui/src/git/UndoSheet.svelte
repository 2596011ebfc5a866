<!-- @component What undoing a change would do, and the button that does just that. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { onMount } from 'svelte'
  import { relative } from '../chat/format'
  import Files from './Files.svelte'

  interface Props {
    machine: Machine
    change: number
    title: string
    onclose: () => void
  }
  const { machine, change, title, onclose }: Props = $props()

  const [looking, undoing] = [new Task(), new Task()]
  const params = $derived({ path: { id: change } })
  const problem = $derived(looking.problem ?? undoing.problem)
  let preview = $state.raw<Schemas['UndoPreview']>()

  const look = () =>
    looking.run(async () => {
      preview = undefined
      preview = await call(machine.api.GET('/api/v1/changes/{id}/undo', { params }))
    })
  onMount(() => void look())

  async function undo() {
    const body = { version: preview?.version ?? '' }
    if (await undoing.run(() => call(machine.api.POST('/api/v1/changes/{id}/undo', { params, body })))) onclose()
    else await look()
  }
</script>

<Sheet open {title} {onclose}>
  {#if problem}<ProblemNote {problem} />{/if}
  {#if looking.busy}
    <Banner>Comparing the files…</Banner>
  {:else if preview?.diffs.length}
    {const { root, diffs, later } = $derived(preview)}
    {#if later.length}
      <Banner tone="attention">
        Later changes to these go too: {later.map((path) => relative(path, root)).join(', ')}
      </Banner>
    {/if}
    <Files {root} {diffs} verb="will change" />
    <p>Commits, ignored files and the agent's memory stay as they are. You can undo this afterwards.</p>
  {:else if preview}
    <Banner>The files are already as they were.</Banner>
  {/if}
  {#snippet footer()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="primary" busy={undoing.busy} disabled={!preview?.diffs.length} onclick={undo}>Undo</Button>
  {/snippet}
</Sheet>

<style>
  p {
    margin: 0;
    color: var(--text-3);
    font-size: var(--text-s);
  }
</style>
