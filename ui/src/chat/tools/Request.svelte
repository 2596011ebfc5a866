<!-- What a call does, in the form that suits it, and then its result if there is one. -->
<script lang="ts">
  import type { ToolCall, ToolFinished } from '../wire'
  import Command from './Command.svelte'
  import DiffView from './DiffView.svelte'
  import Fields from './Fields.svelte'
  import Output from './Output.svelte'
  import Todos from './Todos.svelte'

  const { call, result }: { call: ToolCall; result?: ToolFinished } = $props()

  const diffs = $derived(result?.diffs ?? call.diffs ?? [])
  // A diff or a checklist says all that the tool's own "it worked" would.
  const told = $derived(!call.command && (diffs.length > 0 || !!call.todos) && !result?.failed)
</script>

<div class="request">
  {#if call.command}<Command command={call.command} />{/if}
  {#each diffs as diff, at (at)}<DiffView {diff} />{/each}
  {#if call.todos}
    <Todos todos={call.todos} />
  {:else if !call.command && !diffs.length}
    <Fields {call} />
  {/if}
  {#if result?.output.text.trim() && !told}<Output output={result.output} failed={result.failed} />{/if}
</div>

<style>
  .request {
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--fill);
  }
</style>
