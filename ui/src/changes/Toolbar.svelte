<!-- @component The choice of scope, the totals, and the list of files. -->
<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import Menu, { type MenuItem } from '$lib/ui/Menu.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import CheckCheck from '@lucide/svelte/icons/check-check'
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import RefreshCw from '@lucide/svelte/icons/refresh-cw'
  import { plural } from '../chat/format'
  import DiffStat from '../chat/tools/DiffStat.svelte'
  import FileList from './FileList.svelte'
  import type { Scope } from './remote'
  import { showScope } from './scope'
  import type { View } from './view.svelte'

  const { view, scope, turn }: { view: View } & Scope = $props()

  const files = $derived(view.diff?.files ?? [])
  const viewed = $derived(files.filter(view.isViewed).length)
  const total = (of: 'added' | 'removed') => files.reduce((sum, file) => sum + file[of], 0)
  const plain = $derived(view.diff?.repository === false)
  const shownTurn = $derived(turn ?? view.diff?.turn)
  const labels = $derived({
    uncommitted: plain ? 'All turns' : 'Uncommitted',
    branch: plain ? 'All turns' : 'Whole branch',
    turn: shownTurn ? `Turn ${shownTurn}` : 'Last turn',
    unseen: 'Since I last looked',
  })
  let listing = $state(false)

  const item = (name: Scope['scope'], hint?: string): MenuItem => ({
    label: labels[name],
    hint,
    checked: name === scope || (plain && name === 'uncommitted' && scope === 'branch'),
    onselect: () => showScope(name),
  })
  const items = $derived([
    item('uncommitted', plain ? 'This folder is in no repository' : undefined),
    ...(plain ? [] : [item('branch', view.diff?.base && `Since it left ${view.diff.base}`)]),
    item('unseen'),
    ...(view.diff?.turns ?? []).toReversed().map((number) => ({
      label: `Turn ${number}`,
      checked: scope === 'turn' && number === shownTurn,
      onselect: () => showScope('turn', number),
    })),
  ])

  function compareAgain() {
    view.clearSelection()
    void view.refresh()
  }
</script>

<div class="toolbar">
  <Menu label="Scope" {items}>
    {#snippet trigger()}<span class="scope">{labels[scope]}<ChevronDown size={16} /></span>{/snippet}
  </Menu>
  <span class="totals">
    {#if files.length}
      <button type="button" aria-haspopup="dialog" onclick={() => (listing = true)}>
        <span class="truncate">{viewed ? `${viewed} of ${files.length} viewed` : plural(files.length, 'file')}</span>
        <DiffStat added={total('added')} removed={total('removed')} />
      </button>
    {/if}
  </span>
  {#if scope === 'unseen' && files.length}
    <IconButton icon={CheckCheck} label="Mark all as seen" onclick={() => attempt(() => view.catchUp())} />
  {:else}
    <IconButton icon={RefreshCw} label="Compare again" onclick={compareAgain} />
  {/if}
</div>
{#if listing}<FileList {view} onclose={() => (listing = false)} />{/if}

<style>
  .toolbar {
    display: flex;
    flex: none;
    align-items: center;
    padding: 0 var(--s1);
    border-bottom: 1px solid var(--line);
    font-size: var(--text-s);
  }
  :global(:root.keyboard) .toolbar {
    display: none;
  }
  .scope,
  button {
    display: flex;
    align-items: center;
    gap: var(--s1);
    min-height: var(--tap);
    white-space: nowrap;
  }
  .scope {
    color: var(--text);
    font-weight: 600;
  }
  .totals {
    display: flex;
    flex: 1;
    justify-content: end;
    min-width: 0;
  }
  button {
    gap: var(--s2);
    min-width: 0;
    color: var(--text-2);
  }
</style>
