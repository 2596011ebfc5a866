<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Prose from '$lib/ui/Prose.svelte'
  import { checkLogins, signedOut, signInPath } from '../accounts/logins'

  const { machine }: { machine: Machine } = $props()

  $effect(() => checkLogins(machine, { now: true }))
</script>

{#if machine.agents.value?.length}
  <Group title="Agents">
    {#each machine.agents.value as { name, title, problem } (name)}
      <div>
        <span>{title}</span>
        {#if !problem && signedOut(machine, name)}
          <Button href={signInPath(machine, name)} aria-label="Sign in to {title}">Sign in</Button>
          <p>Installed, but not signed in.</p>
        {:else}
          <small class={{ ready: !problem }}>{problem ? 'Not available' : 'Installed'}</small>
        {/if}
        {#if problem}<p><Prose text="{problem.detail} {problem.remedy ?? ''}" /></p>{/if}
      </div>
    {/each}
  </Group>
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: baseline;
    gap: var(--s1) var(--s3);
    padding: 14px var(--s4);
    overflow-wrap: anywhere;
  }
  small {
    color: var(--text-3);
    font-size: var(--text-s);
  }
  .ready {
    color: var(--ok);
  }
  p {
    grid-column: 1 / -1;
    color: var(--text-3);
    font-size: 0.8125rem;
  }
</style>
