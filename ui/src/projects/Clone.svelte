<!-- @component Clones an address, or one of the person's own repositories, and goes on to its project. -->
<script lang="ts">
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { projectPath } from '$lib/paths'
  import { place, router } from '$lib/router.svelte'
  import { baseName } from '$lib/session/labels'
  import { stored } from '$lib/storage/stored.svelte'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { forgesOf, forgesPath } from '../forges/forges'
  import Repositories from './Repositories.svelte'

  const { machine }: { machine: Machine } = $props()

  const parent = $derived(stored(`clone-parent:${machine.key}`, '~'))
  const url = $derived(stored(`clone-url:${machine.key}`, ''))
  const into = place('into')
  const task = new Task()
  const params = $derived({ query: { dir: into.value ?? '' } })
  const job = $derived.by(() => {
    const request = { params }
    return into.open ? machine.resource('clones', () => call(machine.api.GET('/api/v1/clone', request))) : undefined
  })
  const clone = $derived(job?.value)
  const problem = $derived(task.problem ?? clone?.problem ?? job?.problem)
  const running = $derived(into.open && !problem)
  const forges = $derived(forgesOf(machine).value?.forges)

  function arrive(dir: string) {
    url.value = ''
    router.go(projectPath(machine, dir), { replace: true })
  }

  $effect(() => {
    if (clone?.done && !clone.problem) queueMicrotask(() => arrive(clone.dir))
  })

  const start = () =>
    task.run(async () => {
      const begun = await call(machine.api.POST('/api/v1/clone', { body: { url: url.value, parent: parent.value } }))
      if (begun.done) return arrive(begun.dir)
      router.go(`${router.path}?${new URLSearchParams({ into: begun.dir })}`, { replace: true })
      await job?.refresh()
    })
</script>

<Screen title="Clone a repository">
  {#if running}
    <Banner>
      <b>Cloning {baseName(params.query.dir)}</b>
      <p>{clone?.progress || 'Starting'}</p>
      {#snippet actions()}
        <Button onclick={() => attempt(() => call(machine.api.DELETE('/api/v1/clone', { params })))}>Stop</Button>
      {/snippet}
    </Banner>
  {:else}
    <Field
      mono
      label="Address"
      placeholder="https://… or git@…"
      hint={forges?.length ? 'Paste one, or type to find one of yours.' : undefined}
      enterkeyhint="go"
      bind:value={url.value}
      onkeydown={(event) => event.key === 'Enter' && start()}
    />
    <Field mono label="Inside the folder" bind:value={parent.value} />
    {#if problem}<ProblemNote {problem} />{/if}
    <Button wide variant="primary" busy={task.busy} disabled={!url.value.trim()} onclick={start}>Clone</Button>
    {#each forges ?? [] as { host } (host)}
      <Repositories {machine} {host} filter={url.value} onpick={(address) => ((url.value = address), start())} />
    {/each}
    <Group>
      <Row
        title="Connect a forge"
        detail="For private repositories and pull requests"
        href={forgesPath(machine)}
        onclick={() => router.go(router.path, { replace: true })}
      />
    </Group>
  {/if}
</Screen>
