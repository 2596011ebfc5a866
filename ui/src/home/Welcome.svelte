<!-- @component Home with no sessions: what to do next. -->
<script lang="ts">
  import Bot from '@lucide/svelte/icons/bot'
  import CircleCheck from '@lucide/svelte/icons/circle-check'
  import LogIn from '@lucide/svelte/icons/log-in'
  import MessageSquarePlus from '@lucide/svelte/icons/message-square-plus'
  import Smartphone from '@lucide/svelte/icons/smartphone'
  import { twoPanes } from '$lib/layout'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Logo from '$lib/ui/Logo.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { signedOut, signInPath } from '../accounts/logins'

  const { machine }: { machine: Machine } = $props()
  const agents = $derived(machine.agents.value)
  const installed = $derived(agents?.filter((agent) => !agent.problem) ?? [])
  const out = $derived(installed.filter(({ name }) => signedOut(machine, name)))
  const ready = $derived(installed.filter((agent) => !out.includes(agent)).map((agent) => agent.title))
  const tailnet = $derived(machine.info.value?.tailnet)
  const settings = $derived(`/app/settings?machine=${encodeURIComponent(machine.key)}`)
</script>

<div>
  <Logo size={64} />
  <h2>Put an agent to work</h2>
  <p>It runs on {machine.name} and keeps going when you leave. Whatever needs you shows up here.</p>
</div>
{#if agents && tailnet}
  <Group>
    {#if ready.length > 0}
      <Row icon={CircleCheck} title="An agent is installed" detail={ready.join(', ')} />
    {:else if out.length === 0}
      <Row icon={Bot} title="Install an agent" detail="None was found on {machine.name}. See how." href={settings} />
    {/if}
    {#each out as { name, title } (name)}
      <Row icon={LogIn} title="Sign in to {title}" detail="It is not signed in." href={signInPath(machine, name)} />
    {/each}
    {#if tailnet.url}
      <Row icon={CircleCheck} title="On your tailnet" detail={tailnet.url} href={settings} />
    {:else}
      <Row
        icon={Smartphone}
        title="Reach it from your phone"
        detail="Join this machine to your tailnet."
        href={settings}
      />
    {/if}
    {#if !twoPanes.current}
      <Row
        icon={MessageSquarePlus}
        title="Start a session"
        detail="Choose a folder and say what to do."
        href="/app/new"
      />
    {/if}
  </Group>
{/if}

<style>
  div {
    display: grid;
    justify-items: center;
    gap: var(--s2);
    padding: var(--s6) var(--s4) var(--s2);
    text-align: center;
  }
  h2 {
    font-size: var(--text-xl);
    font-weight: 700;
    letter-spacing: -0.02em;
  }
  p {
    max-width: 24rem;
    color: var(--text-3);
    overflow-wrap: anywhere;
  }
</style>
