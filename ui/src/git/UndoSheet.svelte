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
  import { SvelteSet } from 'svelte/reactivity'
  import { plural } from '../chat/format'
  import Lost from '../chat/transcript/Lost.svelte'
  import { provideWholeDiffs } from './source'
  import UndoFile from './UndoFile.svelte'

  interface Props {
    machine: Machine
    change: number
    title: string
    /** The word on the button that does it. */
    verb?: string
    onclose: () => void
  }
  const { machine, change, title, verb = 'Undo', onclose }: Props = $props()

  const [looking, undoing] = [new Task(), new Task()]
  const params = $derived({ path: { id: change } })
  const problem = $derived(looking.problem ?? undoing.problem)
  let preview = $state.raw<Schemas['UndoPreview']>()
  provideWholeDiffs(() => preview?.root ?? '')

  // A new preview keeps what was unticked, but a file that is set apart must be ticked for the content that it shows.
  const [included, excluded] = [new SvelteSet<string>(), new SvelteSet<string>()]
  const own = $derived(preview?.diffs ?? [])
  const apart = $derived(preview?.apart ?? [])
  const exclude = $derived(own.map(({ path }) => path).filter((path) => excluded.has(path)))
  const count = $derived(own.length - exclude.length + included.size)
  const mark = (set: Set<string>, path: string, member: boolean) => (member ? set.add(path) : set.delete(path))

  const look = () =>
    looking.run(async () => {
      preview = undefined
      included.clear()
      preview = await call(machine.api.GET('/api/v1/changes/{id}/undo', { params }))
    })
  onMount(() => void look())

  async function undo() {
    const body = { version: preview?.version ?? '', include: [...included], exclude }
    if (await undoing.run(() => call(machine.api.POST('/api/v1/changes/{id}/undo', { params, body })))) onclose()
    else await look()
  }
</script>

<Sheet open {title} {onclose}>
  {#if problem}<ProblemNote {problem} />{/if}
  {#if looking.busy}
    <Banner>Comparing the files…</Banner>
  {:else if preview}
    {const { root, lost } = $derived(preview)}
    <Lost {lost} {root} />
    {#if own.length + apart.length}
      <div>
        <h3>{plural(count, 'file')} will change</h3>
        {#each own as diff (diff.path)}
          <UndoFile {diff} {root} ticked={!excluded.has(diff.path)} ontick={(on) => mark(excluded, diff.path, !on)} />
        {/each}
        {#if apart.length}<h3>Left alone unless you tick them</h3>{/if}
        {#each apart as diff (diff.path)}
          {const { path, reason } = $derived(diff)}
          <UndoFile {diff} {root} {reason} ticked={included.has(path)} ontick={(on) => mark(included, path, on)} />
        {/each}
      </div>
      <p>Commits stay as they are, and the agent is told. You can reverse this afterwards.</p>
    {:else if !lost?.length}
      <Banner>The files are already as they were.</Banner>
    {/if}
  {/if}
  {#snippet footer()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="primary" busy={undoing.busy} disabled={!count} onclick={undo}>{verb}</Button>
  {/snippet}
</Sheet>

<style>
  h3 {
    margin: var(--s2) 0;
    font-size: var(--text-s);
  }
  p {
    margin: 0;
    color: var(--text-3);
    font-size: var(--text-s);
  }
</style>
