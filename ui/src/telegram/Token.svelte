<!-- @component Takes a bot's token. It is never shown again. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Prose from '$lib/ui/Prose.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { telegramOf } from './telegram'

  const { machine }: { machine: Machine } = $props()
  const task = new Task()
  let token = $state('')

  function onsubmit(event: SubmitEvent) {
    event.preventDefault()
    void task.run(async () => {
      telegramOf(machine).set(await call(machine.api.PUT('/api/v1/telegram/token', { body: { token } })))
      token = ''
    })
  }
</script>

<Group
  title="Connect a bot"
  padded
  note="Each machine needs a bot of its own. Telegram can read what a bot’s chats hold."
>
  <form {onsubmit}>
    <p><Prose text="In Telegram, send `/newbot` to `@BotFather`, and paste the token that it gives you." /></p>
    <Field label="Token" type="password" mono required bind:value={token} />
    {#if task.problem}<ProblemNote problem={task.problem} />{/if}
    <Button variant="primary" type="submit" busy={task.busy}>Connect</Button>
  </form>
</Group>

<style>
  form {
    display: grid;
    gap: var(--s4);
  }
</style>
