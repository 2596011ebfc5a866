<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Slots } from '$lib/features/feature'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import { DEFAULT } from './accounts'
  import Choice from './Choice.svelte'

  const { machine, session }: Slots['composerButtons'] = $props()
  const value = $derived(session.spec.account ?? DEFAULT)

  async function change(account: string) {
    if (account === value) return
    const params = { path: { id: session.id } }
    const reply = await attempt(() => call(machine.api.PATCH('/api/v1/sessions/{id}', { params, body: { account } })))
    if (reply?.session.turn && !reply.session.turn.outcome) toast(`It switches to ${account} when this turn ends.`)
  }
</script>

<Choice {machine} agent={session.spec.agent} {value} onchange={change} />
