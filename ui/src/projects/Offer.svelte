<!-- @component What perch suggests for a project that has none of it yet. Nothing counts until it is accepted. -->
<script lang="ts">
  import type { Machine } from '$lib/machine/machine.svelte'
  import { stored } from '$lib/storage/stored.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { changeProject, type Project } from './projects'

  const { machine, dir, project }: { machine: Machine; dir: string; project: Project } = $props()

  const declined = $derived(stored(`project-declined:${machine.key}:${project.dir}`, false))
  const { setup, check, copy, commands } = $derived(project.suggested)
  const fresh = $derived(!project.setup && !project.check && !project.copy && !project.commands)
  const lines = $derived(
    [
      ['Set up each worktree with', setup],
      ['Copy into it', copy?.join(', ')],
      ['Check with', check],
      ...(commands ?? []).map(({ name, command }) => [`A ${name} button for`, command]),
    ].filter(([, value]) => value),
  )
</script>

{#if fresh && lines.length && !declined.value}
  <Banner>
    <b>Suggested for this project</b>
    {#each lines as [label, value] (label)}<p>{label} <code>{value}</code></p>{/each}
    {#snippet actions()}
      <Button variant="ghost" onclick={() => (declined.value = true)}>Not now</Button>
      <Button onclick={() => attempt(() => changeProject(machine, dir, project.suggested))}>Accept</Button>
    {/snippet}
  </Banner>
{/if}

<style>
  code {
    font-family: var(--mono);
    font-weight: 600;
  }
</style>
