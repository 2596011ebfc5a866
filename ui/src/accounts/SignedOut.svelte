<!-- @component Says that an account is signed out, and leads to signing in. -->
<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import Button from '$lib/ui/Button.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { agentTitle, DEFAULT } from './accounts'
  import { signInPath } from './logins'

  const { machine, agent, account = DEFAULT }: { machine: Machine; agent: string; account?: string } = $props()
  const who = $derived(agentTitle(machine, agent) + (account === DEFAULT ? '' : ` (${account})`))
</script>

<ProblemNote
  tone="attention"
  problem={{ detail: `${who} is not signed in${machines.several ? ` on ${machine.name}` : ''}.` }}
>
  <Button href={signInPath(machine, agent, account)}>Sign in</Button>
</ProblemNote>
