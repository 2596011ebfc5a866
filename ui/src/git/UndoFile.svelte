<!-- @component One file of an undo: its tick, and what the undo would do to it. -->
<script lang="ts">
  import type { Schemas } from '$lib/api/types'
  import Fold from '../chat/Fold.svelte'
  import { relative } from '../chat/format'
  import DiffView from '../chat/tools/DiffView.svelte'
  import Revealed from '../chat/tools/Revealed.svelte'

  interface Props {
    diff: Schemas['Diff']
    root: string
    reason?: string
    ticked: boolean
    ontick: (ticked: boolean) => void
  }
  const { diff, root, reason, ticked, ontick }: Props = $props()

  const EFFECTS: Record<string, string> = { add: 'comes back', delete: 'is removed' }
  const name = $derived(relative(diff.path, root))
</script>

<div class="file">
  <label>
    <input type="checkbox" aria-label="Undo {name}" checked={ticked} onchange={() => ontick(!ticked)} />
  </label>
  <div class="rest">
    <Fold>
      {#snippet head()}
        <span class="path">
          <Revealed text={name} />
          <small>
            {[ticked ? (EFFECTS[diff.change] ?? 'changes back') : 'stays', reason].filter(Boolean).join('; ')}
          </small>
        </span>
      {/snippet}
      <DiffView {diff} named={false} />
    </Fold>
  </div>
</div>

<style>
  .file {
    display: flex;
    align-items: start;
    border-top: 1px solid var(--line);
  }
  label {
    display: grid;
    flex: none;
    place-items: center;
    width: var(--tap);
    height: var(--tap);
  }
  input {
    width: 20px;
    height: 20px;
    accent-color: var(--accent);
  }
  .rest,
  .path {
    flex: 1;
    min-width: 0;
  }
  .path {
    padding: var(--s1) 0;
    color: var(--text);
    overflow-wrap: anywhere;
  }
  small {
    display: block;
    color: var(--text-3);
    font-size: var(--text-xs);
  }
</style>
