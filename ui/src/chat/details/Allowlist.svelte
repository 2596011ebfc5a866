<!-- @component The rows of an allowlist, and the way to add one. It goes inside a Group. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import Plus from '@lucide/svelte/icons/plus'
  import X from '@lucide/svelte/icons/x'
  import { coverage, listed } from '../allowances'
  import type { Allowance } from '../wire'

  const { allowlist, save }: { allowlist: Allowance[]; save: (next: Allowance[]) => unknown } = $props()

  const KINDS = [
    { value: 'prefix', label: 'Command', field: 'Commands that begin with', example: 'git status' },
    { value: 'command', label: 'Exact', field: 'The whole command', example: 'rm -rf build' },
    { value: 'tool', label: 'Tool', field: 'Name of the tool', example: 'WebFetch' },
    { value: 'host', label: 'Host', field: 'Host for Contained mode', example: 'localhost:5432' },
  ]
  const listing = new Task()
  let adding = $state(false)
  let kind = $state('prefix')
  const chosen = $derived(KINDS.find(({ value }) => value === kind))
  let entry = $state('')

  const list = (next: Allowance[]) => listing.run(() => save(next))

  async function add(event: SubmitEvent) {
    event.preventDefault()
    if (!(await list([...allowlist, { [kind]: entry }]))) return
    entry = ''
    adding = false
  }
</script>

{#each allowlist as allowance, at (at)}
  {const name = $derived(coverage(allowance).name)}
  <Row title={name} detail={listed(allowance)}>
    <IconButton icon={X} label="Remove {name}" onclick={() => list(allowlist.filter((other) => other !== allowance))} />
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
{#if listing.problem}<ProblemNote problem={listing.problem} />{/if}

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s3);
    padding: var(--s3) var(--s4);
  }
</style>
