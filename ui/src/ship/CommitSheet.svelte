<!-- @component The message and the files of a commit. What is typed stays until it is committed. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte'
  import { SvelteSet } from 'svelte/reactivity'
  import { stored } from '$lib/storage/stored.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import Revealed from '../chat/tools/Revealed.svelte'
  import type { Shipping, Status } from './shipping.svelte'

  interface Props {
    shipping: Shipping
    status: Status
    onclose: () => void
    /** Goes on to the pull request, while the commit runs. */
    onpull: () => void
  }
  const { shipping, status, onclose, onpull }: Props = $props()

  const typed = untrack(() => stored(`commit-message:${shipping.machine.key}:${shipping.id}`, ''))
  const unticked = new SvelteSet<string>()
  const files = $derived(status.files ?? [])
  const ticked = $derived(files.filter((path) => !unticked.has(path)))
  const unlisted = $derived((status.file_count ?? 0) - files.length)
  const opensPull = $derived(status.forge && status.branch !== status.base && status.pull?.state !== 'open')
  const disabled = $derived(shipping.task.busy || (files.length > 0 && ticked.length === 0))
  let message = $state(typed.value)

  onMount(async () => {
    const proposed = await attempt(() => shipping.draft())
    message ||= proposed?.message ?? ''
  })

  async function commit(then: () => void) {
    // Naming every file keeps out one that has appeared since they were shown.
    const all = unticked.size === 0 && (unlisted > 0 || !!status.under_way)
    if (!(await shipping.take({ step: 'commit', message, files: all ? undefined : ticked }))) return
    typed.value = ''
    then()
  }
</script>

<Sheet open title="Commit" {onclose}>
  <Field label="Message" multiline rows={2} bind:value={message} oninput={() => (typed.value = message)} />
  {#if shipping.task.problem}<ProblemNote problem={shipping.task.problem} />{/if}
  <div role="group" aria-label="Files">
    {#each files as path (path)}
      <label>
        <input
          type="checkbox"
          checked={!unticked.has(path)}
          disabled={!!status.under_way}
          onchange={() => unticked.delete(path) || unticked.add(path)}
        />
        <span><Revealed text={path} /></span>
      </label>
    {/each}
    {#if unlisted > 0}<p class="muted">And {unlisted} more, unless you untick any.</p>{/if}
  </div>
  {#snippet footer()}
    {#if opensPull}<Button {disabled} onclick={() => commit(onpull)}>Commit, then PR</Button>{/if}
    <Button variant="primary" {disabled} busy={shipping.task.busy} onclick={() => commit(onclose)}>Commit</Button>
  {/snippet}
</Sheet>

<style>
  label {
    display: flex;
    align-items: center;
    gap: var(--s3);
    min-height: var(--tap);
    font: var(--text-s) var(--mono);
    overflow-wrap: anywhere;
  }
  input {
    flex: none;
    width: 20px;
    height: 20px;
    accent-color: var(--accent);
  }
</style>
