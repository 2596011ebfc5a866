<!-- @component An open FolderPicker. The path field leads: the list shows what is in it, or what could complete it. -->
<script lang="ts">
  import CornerLeftUp from '@lucide/svelte/icons/corner-left-up'
  import Download from '@lucide/svelte/icons/download'
  import Folder from '@lucide/svelte/icons/folder'
  import FolderPlus from '@lucide/svelte/icons/folder-plus'
  import History from '@lucide/svelte/icons/history'
  import { onMount, tick, untrack } from 'svelte'
  import { call, problemOf } from '../api/client'
  import type { Problem, Schemas } from '../api/types'
  import type { Machine } from '../machine/machine.svelte'
  import Button from '../ui/Button.svelte'
  import Field from '../ui/Field.svelte'
  import Group from '../ui/Group.svelte'
  import ProblemNote from '../ui/ProblemNote.svelte'
  import Row from '../ui/Row.svelte'
  import Sheet from '../ui/Sheet.svelte'
  import { Task } from '../ui/task.svelte'
  import { completions, inside, rooted, splitTyped, withTilde } from './folders'
  import { baseName } from './labels'
  import { recentFolders } from './recent-folders'

  const props: {
    machine: Machine
    start?: string
    cloneable?: boolean
    onpick: (path: string) => unknown
    onclose: () => void
  } = $props()
  const machine = untrack(() => props.machine)
  const recent = $derived(recentFolders(machine))
  const task = new Task()
  const form = $props.id()

  let typed = $state(untrack(() => inside(props.start || '~', '')))
  let browsing = $state(false)
  let naming = $state(false)
  let found = $state.raw<{ dir: string; listing?: Schemas['Listing']; problem?: Problem }>()
  let field: HTMLFormElement

  const { dir, partial } = $derived(splitTyped(typed))
  const { listing, problem } = $derived(found?.dir === dir ? found : { listing: undefined, problem: undefined })
  const home = $derived(machine.home.value)
  const names = $derived(completions(listing?.folders ?? [], partial))
  const missing = $derived(listing ? !!partial && !listing.folders.includes(partial) : problem?.code === 'bad_folder')

  const list = (path: string) => call(machine.api.GET('/api/v1/folders', { params: { query: { path } } }))

  $effect(() => {
    const wanted = dir
    if (machine.offline) return
    list(wanted).then(
      (listing) => wanted === dir && (found = { dir, listing }),
      (error) => wanted === dir && (found = { dir, problem: problemOf(error) }),
    )
  })

  onMount(() => {
    if (matchMedia('(hover: hover)').matches) field.querySelector('input')?.focus()
  })

  function enter(path: string) {
    typed = inside(withTilde(path, home), '')
    void tick().then(showEnd)
    browsing = true
    naming = false
    task.problem = undefined
  }

  function showEnd() {
    const input = field.querySelector('input')!
    input.setSelectionRange(typed.length, typed.length)
    input.scrollLeft = input.scrollWidth
  }

  function pick(path: string) {
    const { onpick, onclose } = props
    onpick(path)
    onclose()
  }

  function name() {
    browsing = naming = true
    field.querySelector('input')?.focus()
  }

  const make = () =>
    task.run(async () =>
      pick((await call(machine.api.POST('/api/v1/folders', { body: { path: rooted(typed) } }))).path),
    )

  function choose(event: SubmitEvent) {
    event.preventDefault()
    if (naming && missing) void make()
    else void task.run(async () => pick(machine.offline ? rooted(typed) : (await list(rooted(typed))).path))
  }
</script>

<Sheet open tall title="Choose a folder" onclose={props.onclose}>
  <form id={form} bind:this={field} onsubmit={choose}>
    <Field
      label="Path"
      mono
      enterkeyhint="go"
      hint={naming ? 'Type the new folder’s name at the end of the path.' : undefined}
      bind:value={typed}
      oninput={() => {
        browsing = true
        task.problem = undefined
      }}
    />
  </form>
  {#if machine.offline}
    <p class="muted">{machine.name} is offline. Choose a recent folder, or type a path.</p>
  {:else if task.problem ?? (problem && !missing)}
    <ProblemNote problem={task.problem ?? problem!} />
  {/if}

  {#if !browsing && props.cloneable}
    <Group><Row icon={Download} title="Clone a repository" href="/app/m/{machine.key}/clone" /></Group>
  {/if}

  {#if (!browsing || machine.offline) && recent.length > 0}
    <Group title="Recent">
      {#each machine.offline ? recent : recent.slice(0, 6) as path (path)}
        <Row icon={History} title={baseName(path)} detail={withTilde(path, home)} onclick={() => pick(path)} />
      {/each}
    </Group>
  {/if}

  {#if listing || missing}
    <Group
      title={listing && `In ${withTilde(listing.path, home) === '~' ? 'your home folder' : baseName(listing.path)}`}
      note={names.more || listing?.more ? 'There are more. Type a name to find it.' : undefined}
    >
      {#if listing?.parent && !partial}
        <Row icon={CornerLeftUp} title="Up to {baseName(listing.parent)}" onclick={() => enter(listing.parent!)} />
      {/if}
      {#each names.shown as folder (folder)}
        <Row icon={Folder} title={folder} onclick={() => enter(inside(listing!.path, folder))} />
      {/each}
      {#if missing}
        <Row icon={FolderPlus} title="Create “{baseName(typed.trim())}”" onclick={make} />
      {:else if partial}
        <Row icon={FolderPlus} title="New folder inside" onclick={() => (enter(rooted(typed)), name())} />
      {:else}
        <Row icon={FolderPlus} title="New folder" onclick={name} />
      {/if}
    </Group>
  {/if}

  {#snippet footer()}
    <Button variant="primary" type="submit" {form} busy={task.busy}>
      {naming && missing ? 'Create and use' : 'Use this folder'}
    </Button>
  {/snippet}
</Sheet>
