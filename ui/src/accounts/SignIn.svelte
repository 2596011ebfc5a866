<!-- @component Adds an account or signs one in. Its key lives in the URL, so it outlasts the trip to the vendor's page. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Prose from '$lib/ui/Prose.svelte'
  import Select from '$lib/ui/Select.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { toast } from '$lib/ui/toast.svelte'
  import { accountsOf, agentTitle, keyOf, routeOf } from './accounts'
  import LoginSteps from './LoginSteps.svelte'

  interface Props {
    machine: Machine
    key: string
    onkey: (key: string) => void
    onclose: () => void
  }

  const { machine, key, onkey, onclose }: Props = $props()
  const id = $props.id()
  const task = new Task()
  const agent = $derived(key.split('/')[0]!)
  const agents = $derived(machine.agents.value ?? [])
  const all = $derived(accountsOf(machine).value?.accounts ?? [])
  const account = $derived(all.find((account) => keyOf(account) === key))
  const methods = $derived(all.find((account) => account.agent === agent)?.methods ?? [])
  const login = $derived(account?.login)
  const running = $derived(!!login && login.state !== 'failed')
  const problem = $derived(task.problem ?? login?.problem)
  const command = $derived(
    `perch account ${account ? `login "${account.name}"` : 'add NAME'}${agent === agents[0]?.name ? '' : ` --agent ${agent}`}`,
  )
  let name = $state('')
  let chosen = $state<string>()
  const method = $derived(chosen ?? methods[0]?.name)
  const note = $derived(methods.find(({ name }) => name === method)?.note)
  let seen = false

  $effect(() => {
    if (login) seen = true
    else if (seen) {
      if (account?.signed_in) toast(`${account.name} is signed in.`)
      onclose()
    }
  })

  function start(event: Event) {
    event.preventDefault()
    return task.run(async () => {
      const started = await call(
        account
          ? machine.api.POST('/api/v1/accounts/{agent}/{name}/login', { ...routeOf(account), body: { method } })
          : machine.api.POST('/api/v1/accounts', { body: { agent, name, sign_in: method } }),
      )
      await accountsOf(machine).refresh()
      onkey(keyOf(started))
    })
  }

  async function cancel() {
    seen = false
    const route = account?.login && routeOf(account)
    if (!route || (await task.run(() => call(machine.api.DELETE('/api/v1/accounts/{agent}/{name}/login', route)))))
      onclose()
  }
</script>

<Sheet open title={account ? `Sign in ${account.name}` : `New ${agentTitle(machine, agent)} account`} {onclose}>
  {#if account && login && running}
    <LoginSteps {machine} {account} {login} />
  {:else if methods.length > 0}
    <form {id} onsubmit={start}>
      {#if !account}<Field label="Name" placeholder="work" required maxlength={40} bind:value={name} />{/if}
      <Select
        label="Sign in with"
        value={method}
        options={methods.map(({ name, title }) => ({ value: name, label: title }))}
        onchange={(value) => (chosen = value)}
      />
      {#if note}<p>{note}</p>{/if}
      <p class="muted">
        The agent's own login runs on {machine.name}, and perch passes its link and your code along.
        {agents.find(({ name }) => name === agent)?.login_note ?? ''}
        <Prose text={`To leave perch out of it, run \`${command}\` there.`} />
      </p>
    </form>
  {:else}
    <p><Prose text={`This agent signs in only at a terminal. Run \`${command}\` on ${machine.name}.`} /></p>
  {/if}
  {#if problem}<div class="problem"><ProblemNote {problem} /></div>{/if}
  {#snippet footer()}
    <Button onclick={cancel}>Cancel</Button>
    {#if !running && methods.length > 0}
      <Button variant="primary" type="submit" form={id} busy={task.busy}>{login ? 'Try again' : 'Sign in'}</Button>
    {/if}
  {/snippet}
</Sheet>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s4);
  }
  .muted {
    font-size: var(--text-s);
  }
  .problem :global(.detail) {
    white-space: pre-line;
  }
</style>
