<script lang="ts">
  import ExternalLink from '@lucide/svelte/icons/external-link'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { date } from '$lib/time.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import QRCode from './QRCode.svelte'

  const { machine }: { machine: Machine } = $props()
  const tailnet = $derived(machine.info.value?.tailnet)
  const task = new Task()
  const states: Record<string, string> = {
    off: 'Not on a tailnet',
    starting: 'Connecting',
    needs_login: 'Needs a login',
    needs_approval: 'Waiting for approval',
    running: 'Connected',
  }

  // The control server chooses this address, so it is a link only if it is a web page.
  const loginURL = $derived(/^https?:\/\//i.test(tailnet?.login_url ?? '') ? tailnet?.login_url : undefined)
  const problems = $derived(tailnet?.problems.filter(({ code }) => !(loginURL && code === 'login_pending')) ?? [])
  const mayLogIn = $derived(
    ['off', 'needs_login'].includes(tailnet?.state ?? '') || problems.some(({ code }) => code === 'key_expired'),
  )

  const logIn = () =>
    task.run(async () => {
      await call(machine.api.POST('/api/v1/machine/login'))
      await machine.info.refresh()
    })
</script>

{#if tailnet}
  <Group title="Tailnet" padded>
    <div class="status">
      <b class={machine.offline ? 'off' : tailnet.state}>
        {machine.offline ? 'Not answering' : (states[tailnet.state] ?? tailnet.state)}
      </b>
      {#if tailnet.url}<p class="mono">{tailnet.url}</p>{/if}
      {#if tailnet.key_expiry}<p>Its key expires on {date(tailnet.key_expiry)}.</p>{/if}
      {#if tailnet.state === 'off'}
        <p>Only this machine can open perch. Log in to Tailscale, and your phone can too.</p>
      {/if}
    </div>
    {#each problems as problem (problem.code)}<ProblemNote tone="attention" {problem} />{/each}
    {#if task.problem}<ProblemNote problem={task.problem} />{/if}
    {#if loginURL}
      <p>Finish on the login page. This screen follows by itself.</p>
      <Button variant="primary" icon={ExternalLink} href={loginURL} target="_blank">Open the login page</Button>
    {:else if mayLogIn}
      <Button variant="primary" busy={task.busy} onclick={logIn}>Log in to Tailscale</Button>
    {/if}
    {#if tailnet.url && machine.token}
      <figure>
        <QRCode text={tailnet.url} />
        <figcaption>Scan it with a phone that is on your tailnet.</figcaption>
      </figure>
    {/if}
  </Group>
{/if}

<style>
  .status {
    display: grid;
    gap: 2px;
  }
  b {
    display: flex;
    align-items: center;
    gap: var(--s2);
    font-weight: 600;
  }
  b::before {
    content: '';
    width: 9px;
    height: 9px;
    border-radius: 50%;
    background: var(--attention);
  }
  .running::before {
    background: var(--ok);
  }
  .off::before {
    background: var(--line-strong);
  }
  p,
  figcaption {
    color: var(--text-3);
    font-size: var(--text-s);
    overflow-wrap: anywhere;
  }
  figure {
    display: grid;
    justify-items: center;
    gap: var(--s2);
    margin: 0;
    text-align: center;
  }
</style>
