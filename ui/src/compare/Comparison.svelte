<!-- @component The sessions that got one prompt, side by side where there is room. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas, Session } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import { plural } from '../chat/format'
  import Attempt from './Attempt.svelte'

  const { machine, comparison }: { machine: Machine; comparison: Schemas['Comparison'] } = $props()
  let keeping = $state.raw<Session>()

  // This may be gone from the screen by the time of the reply.
  async function keep() {
    const [at, session] = [machine, keeping!.id]
    await call(
      at.api.POST('/api/v1/comparisons/{id}/keep', { params: { path: { id: comparison.id } }, body: { session } }),
    )
    router.go(sessionPath(at, session), { replace: true })
  }
</script>

<section>
  <h2>{comparison.prompt}</h2>
  <div>
    {#each comparison.attempts as attempt (attempt.session.id)}
      <Attempt {machine} {attempt} onkeep={() => (keeping = attempt.session)} />
    {/each}
  </div>
</section>
<Confirm
  open={!!keeping}
  title="Keep this one?"
  action="Keep it"
  onconfirm={keep}
  onclose={() => (keeping = undefined)}
>
  This stops and archives {plural(comparison.attempts.length - 1, 'other session')}. Their worktrees and branches are
  deleted, with all the changes in them.
</Confirm>

<style>
  h2 {
    display: -webkit-box;
    margin-bottom: var(--s3);
    overflow: hidden;
    font-size: var(--text-m);
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  div {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr));
    gap: var(--s3);
  }
</style>
