<!-- @component How one session of a comparison has fared. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import StatusDot from '$lib/session/StatusDot.svelte'
  import { clock, duration } from '$lib/time.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { attempt as tryTo } from '$lib/ui/toast.svelte'
  import { agentTitle } from '../accounts/accounts'
  import { dollars } from '../chat/format'
  import DiffStat from '../chat/tools/DiffStat.svelte'
  import { runCommand } from '../commands/api'

  interface Props {
    machine: Machine
    attempt: Schemas['Attempt']
    onkeep: () => void
  }

  const { machine, attempt, onkeep }: Props = $props()
  const { digest } = $derived(attempt)
  const session = $derived(machine.session(attempt.session.id) ?? attempt.session)
  const { spec, turn } = $derived(session)
  const name = $derived([agentTitle(machine, spec.agent), spec.model].filter(Boolean).join(' · '))
  const path = $derived(sessionPath(machine, session.id))
  const running = $derived(turn && !turn.outcome ? clock.now - Date.parse(turn.started_at) : 0)
  const news = $derived(
    session.asks?.length ? 'It waits for your answer.' : (session.pauses?.[0]?.detail ?? turn?.step ?? digest.reply),
  )

  async function check() {
    const { command } = await call(
      machine.api.GET('/api/v1/sessions/{id}/check', { params: { path: { id: session.id } } }),
    )
    // Changes is where a check is chosen.
    if (command) await runCommand(machine, session.id, command)
    else router.go(`${path}?view=changes`)
  }
</script>

<article aria-label={name}>
  <a href={path}>
    <h3><StatusDot {session} /><span class="truncate">{name}</span></h3>
    <p class="truncate muted">{news || 'Starting'}</p>
  </a>
  <dl>
    <div>
      <dt>Changes</dt>
      <dd><DiffStat added={digest.added ?? 0} removed={digest.removed ?? 0} /></dd>
    </div>
    <div>
      <dt>Check</dt>
      <dd class={digest.check}>{digest.check && digest.check !== 'stale' ? digest.check : 'not run'}</dd>
    </div>
    <div>
      <dt>Time</dt>
      <dd>{duration(attempt.duration_ms + running)}</dd>
    </div>
    <div>
      <dt>Cost</dt>
      <dd>{session.cost_usd ? dollars(session.cost_usd) : 'unknown'}</dd>
    </div>
  </dl>
  <footer>
    <Button href="{path}?view=changes">Changes</Button>
    <Button disabled={digest.check === 'running'} onclick={() => tryTo(check)}>Check</Button>
    <Button onclick={onkeep}>Keep this one</Button>
  </footer>
</article>

<style>
  article {
    display: grid;
    gap: var(--s2);
    padding: var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  a {
    min-width: 0;
    min-height: var(--tap);
    color: inherit;
    text-decoration: none;
  }
  h3,
  footer {
    display: flex;
    align-items: center;
    gap: var(--s2);
    font-size: var(--text-m);
  }
  footer {
    flex-wrap: wrap;
  }
  p,
  dl {
    font-size: var(--text-s);
  }
  dl {
    display: grid;
    grid-template-columns: repeat(4, 1fr);
  }
  dt {
    color: var(--text-2);
    font-size: var(--text-xs);
  }
  dd {
    margin: 0;
  }
  .passed {
    color: var(--ok);
  }
  .failed {
    color: var(--danger);
  }
</style>
