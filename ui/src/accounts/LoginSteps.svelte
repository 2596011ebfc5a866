<!-- @component What a running login command wants of the person. -->
<script lang="ts">
  import ExternalLink from '@lucide/svelte/icons/external-link'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Spinner from '$lib/ui/Spinner.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { routeOf, type Account } from './accounts'

  const { machine, account, login }: { machine: Machine; account: Account; login: Schemas['AccountLogin'] } = $props()
  const task = new Task()
  let text = $state('')

  function paste(event: Event) {
    event.preventDefault()
    const request = { ...routeOf(account), body: { text } }
    return task.run(() => call(machine.api.POST('/api/v1/accounts/{agent}/{name}/login/code', request)))
  }
</script>

{#snippet waiting(words: string)}<p class="waiting muted" role="status"><Spinner /> {words}</p>{/snippet}

{#if login.state !== 'waiting' || !login.url?.startsWith('https://')}
  {@render waiting(login.state === 'finishing' ? 'Finishing…' : 'Starting the login…')}
{:else}
  <form onsubmit={paste}>
    {#if login.note}<p>{login.note}</p>{/if}
    {#if login.device_code}
      <p>Open the page, sign in and enter this code.</p>
      <code>{login.device_code}</code>
    {:else if login.paste === 'address'}
      <p>Open the page and sign in. It ends on a page that cannot load: copy that page's whole address.</p>
    {:else}
      <p>Open the page, sign in and copy the code that it shows.</p>
    {/if}
    <Button variant={text ? 'secondary' : 'primary'} icon={ExternalLink} href={login.url} target="_blank" wide>
      Open {new URL(login.url).hostname}
    </Button>
    {#if login.paste}
      <Field label={login.paste === 'address' ? 'Address' : 'Code'} mono required bind:value={text} />
      {#if task.problem}<ProblemNote problem={task.problem} />{/if}
      <Button variant={text ? 'primary' : 'secondary'} type="submit" busy={task.busy} wide>Finish</Button>
    {:else}
      {@render waiting('This goes on by itself once you have.')}
    {/if}
  </form>
{/if}

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s4);
  }
  code {
    padding: var(--s3);
    border-radius: var(--radius);
    background: var(--fill);
    font-size: var(--text-xl);
    letter-spacing: 0.06em;
    text-align: center;
    user-select: all;
  }
  .waiting {
    display: flex;
    align-items: center;
    gap: var(--s2);
  }
</style>
