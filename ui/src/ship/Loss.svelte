<!-- @component Asks before a step that loses something, and says what. -->
<script lang="ts">
  import Confirm from '$lib/ui/Confirm.svelte'
  import { plural } from '../chat/format'
  import { labelOf, type Status, type Step } from './shipping.svelte'

  const {
    step,
    shown,
    onconfirm,
    onclose,
  }: { step: Step; shown: Status; onconfirm: () => unknown; onclose: () => void } = $props()
  const { incoming = [], ignored = [] } = $derived(shown)
  const action = $derived(labelOf(step, shown))
</script>

<Confirm open title="{action}?" {action} {onconfirm} {onclose}>
  {#if step === 'abort'}
    <p>The files go back to how they were before it. What has been resolved so far is lost.</p>
  {:else if step === 'clean_up'}
    <p>The worktree is removed, with what git ignores: <b>{ignored.join(', ')}</b></p>
  {:else}
    <p>{shown.remote} loses {plural(incoming.length, 'commit')}. If it has gained any since, nothing is pushed.</p>
    {#each incoming as subject, at (at)}<p><b>{subject}</b></p>{/each}
  {/if}
</Confirm>
