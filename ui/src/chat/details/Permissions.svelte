<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import Plus from '@lucide/svelte/icons/plus'
  import X from '@lucide/svelte/icons/x'
  import { coverage, listed } from '../allowances'
  import type { Remote } from '../remote'
  import type { Allowance, Changes, Session } from '../wire'

  const { remote, spec }: { remote: Remote; spec: Session['spec'] } = $props()

  const KINDS = [
    { value: 'prefix', label: 'Command', field: 'Commands that begin with', example: 'git status' },
    { value: 'command', label: 'Exact', field: 'The whole command', example: 'rm -rf build' },
    { value: 'tool', label: 'Tool', field: 'Name of the tool', example: 'WebFetch' },
  ]
  const switching = new Task()
  const listing = new Task()
  const allowlist = $derived(spec.allowlist ?? [])
  let adding = $state(false)
  let kind = $state('prefix')
  const chosen = $derived(KINDS.find(({ value }) => value === kind))
  let entry = $state('')

  const change = (changes: Changes) => switching.run(() => remote.change(changes))
  const list = (next: Allowance[]) => listing.run(() => remote.change({ allowlist: next }))

  async function add(event: SubmitEvent) {
    event.preventDefault()
    if (!(await list([...allowlist, { [kind]: entry }]))) return
    entry = ''
    adding = false
  }
</script>

<Group
  title="Runs without asking"
  note="Changes apply from the next call. Questions, plans and what your own rules in the agent’s config ask about always wait for you."
>
  <Switch
    label="All edits"
    hint="Wherever the file is"
    checked={spec.auto_approve_writes}
    onchange={(on) => change({ auto_approve_writes: on })}
  />
  <Switch
    label="All commands"
    checked={spec.auto_approve_commands}
    onchange={(on) => change({ auto_approve_commands: on })}
  />
  {#each allowlist as allowance, at (at)}
    {const name = $derived(coverage(allowance).name)}
    <Row title={name} detail={listed(allowance)}>
      <IconButton
        icon={X}
        label="Remove {name}"
        onclick={() => list(allowlist.filter((other) => other !== allowance))}
      />
    </Row>
  {/each}
  {#if adding}
    <form onsubmit={add}>
      <Segmented label="What to allow" options={KINDS} value={kind} onchange={(value) => (kind = value)} />
      <Field
        label={chosen?.field ?? ''}
        hint={kind === 'prefix' ? 'Forms such as --force, and files outside its folders, still ask.' : undefined}
        placeholder={chosen?.example}
        mono
        bind:value={entry}
        {@attach (field: HTMLElement) => field.focus()}
      />
      <Button type="submit" variant="primary" busy={listing.busy} disabled={!entry.trim()}>Add to the allowlist</Button>
    </form>
  {:else}
    <Row icon={Plus} title="Allow a command or tool" onclick={() => (adding = true)} />
  {/if}
</Group>
{#each [switching.problem, listing.problem] as problem, at (at)}
  {#if problem}<ProblemNote {problem} />{/if}
{/each}

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s3);
    padding: var(--s3) var(--s4);
  }
</style>
