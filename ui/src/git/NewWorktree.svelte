<!-- @component The launcher's choice of a worktree. Each folder remembers its set-up command. -->
<script lang="ts">
  import GitBranch from '@lucide/svelte/icons/git-branch'
  import type { Slots } from '$lib/features/feature'
  import { stored } from '$lib/storage/stored.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { untrack } from 'svelte'

  const { machine, dir, set }: Slots['launcher'] = $props()

  const setup = $derived(stored(`worktree-setup:${machine.key}:${dir}`, ''))
  let open = $state(false)
  let wanted = $state(false)
  let branch = $state('')
  let base = $state('')

  $effect(() => {
    const worktree = wanted ? { branch, base, setup: setup.value } : undefined
    untrack(() => set('worktree', { worktree }))
  })

  function choose(choice: boolean) {
    wanted = choice
    open = false
  }
</script>

{#if wanted}
  <Button icon={GitBranch} onclick={() => (open = true)}>New worktree</Button>
{:else}
  <IconButton icon={GitBranch} label="Work in a new worktree" onclick={() => (open = true)} />
{/if}
<Sheet {open} title="New worktree" onclose={() => (open = false)}>
  <Field mono label="Branch" placeholder="Named for you" bind:value={branch} />
  <Field mono label="Base" placeholder="The folder's branch" bind:value={base} />
  <Field
    mono
    label="Set-up command"
    placeholder="npm ci"
    hint="Runs there before the agent starts. $PERCH_REPOSITORY is the main checkout."
    bind:value={setup.value}
  />
  {#snippet footer()}
    <Button onclick={() => choose(false)}>No worktree</Button>
    <Button variant="primary" onclick={() => choose(true)}>Use a worktree</Button>
  {/snippet}
</Sheet>
