<!-- @component How the project's check stands on the files that Changes shows, and the button that runs it. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check'
  import CircleDashed from '@lucide/svelte/icons/circle-dashed'
  import CircleX from '@lucide/svelte/icons/circle-x'
  import History from '@lucide/svelte/icons/history'
  import Play from '@lucide/svelte/icons/play'
  import { untrack } from 'svelte'
  import type { Slots } from '$lib/features/feature'
  import { place } from '$lib/router.svelte'
  import { folderOf } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { runCommand } from '../commands/api'
  import { projectAt } from '../projects/projects'
  import CheckSheet from './CheckSheet.svelte'
  import { Status } from './status.svelte'

  const { machine, session, review }: Slots['changesTop'] = $props()
  const id = $derived(session.id)
  const status = $derived(new Status(machine, id))
  const check = $derived(status.value)
  const known = $derived(status.confirmed && machine.online)
  const elsewhere = $derived(check?.state === 'passed' && review.behind)
  const standing = $derived(!known ? 'unknown' : elsewhere ? 'stale' : check?.state)
  const Icon = $derived({ passed: CircleCheck, failed: CircleX, stale: History }[standing as string] ?? CircleDashed)
  const sheet = place('check')
  let starting = $state(false)

  $effect(() => {
    const current = status
    return untrack(() => current.follow())
  })

  $effect(() => {
    void review.diff
    untrack(() => void status.refresh())
  })

  async function run(command: string) {
    starting = true
    await attempt(() => runCommand(machine, id, command))
    await status.refresh()
    starting = false
  }
</script>

<div class="check {standing}" role="group" aria-label="Check">
  <button type="button" disabled={!check} onclick={() => sheet.show()}>
    <span class="icon">
      {#if standing === 'running'}<Spinner />{:else}<Icon size={20} />{/if}
    </span>
    {#if check?.command}
      <span class="words">
        <strong aria-live="polite">
          {!known ? 'Not known' : elsewhere ? 'Passed on newer files than these' : check.summary}
        </strong>
        <code class="truncate">{check.command}</code>
      </span>
    {:else}
      {check ? 'Set a check, such as your tests' : 'Check'}
    {/if}
  </button>
  {#if check?.command && standing !== 'running'}
    <Button icon={Play} aria-label="Run the check" busy={starting} onclick={() => run(check.command)}>Run</Button>
  {/if}
</div>

{#if sheet.open && check}
  {const suggested = $derived(projectAt(machine, folderOf(session)).value?.suggested.check)}
  <CheckSheet {status} {check} {known} {suggested} onclose={() => sheet.close()} />
{/if}

<style>
  .check {
    display: flex;
    align-items: center;
    gap: var(--s2);
    padding: var(--s1) var(--s3);
    border-bottom: 1px solid var(--line);
  }
  button {
    display: flex;
    flex: 1;
    align-items: center;
    gap: var(--s2);
    min-width: 0;
    min-height: var(--tap);
    color: var(--text-2);
    font-size: var(--text-s);
    text-align: left;
  }
  .icon {
    display: flex;
  }
  .words {
    display: grid;
    line-height: 1.3;
  }
  strong {
    color: var(--text);
  }
  code {
    font: var(--text-xs) var(--mono);
  }
  .passed :is(.icon, strong) {
    color: var(--ok);
  }
  .failed :is(.icon, strong) {
    color: var(--danger);
  }
  .stale :is(.icon, strong) {
    color: var(--attention);
  }
</style>
