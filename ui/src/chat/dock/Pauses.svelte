<!-- Why the queue is not running, and for trouble, the ways to go on. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import type { Remote } from '../remote'
  import type { ResumeAction, Session } from '../wire'
  import { remedies } from './remedies'

  const { remote, session }: { remote: Remote; session: Session } = $props()
  let pending = $state<ResumeAction>()

  async function resume(action: ResumeAction) {
    pending = action
    await attempt(() => remote.resume(action))
    pending = undefined
  }
</script>

{#each session.pauses ?? [] as pause (pause.owner)}
  {#if pause.owner === 'trouble'}
    <ProblemNote problem={pause}>
      {#each remedies(session, pause) as [action, label], at (action)}
        <Button variant={at ? 'ghost' : 'primary'} busy={pending === action} onclick={() => resume(action)}>
          {label}
        </Button>
      {/each}
    </ProblemNote>
  {:else}
    <ProblemNote problem={pause} tone="info" />
  {/if}
{/each}
