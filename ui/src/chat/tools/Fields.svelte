<script lang="ts">
  import FileLink from '../../files/FileLink.svelte'
  import Rest from '../Rest.svelte'
  import { Whole } from '../whole.svelte'
  import type { ToolCall } from '../wire'
  import { fieldsOf } from './fields'
  import Revealed from './Revealed.svelte'

  const { call }: { call: ToolCall } = $props()

  const whole = new Whole(() => call.input)
  const given = $derived(fieldsOf(whole.text))
  const unnamed = $derived((call.paths ?? []).filter((path) => !given.some(([, value]) => value === path)))
  const line = $derived(
    call.kind === 'read' ? Number(given.find(([name]) => name === 'offset')?.[1]) || undefined : undefined,
  )
  const fields = $derived([['tool', call.name], ...unnamed.map((path) => ['path', path]), ...given])
</script>

<dl>
  {#each fields as [name, value], at (at)}
    <div>
      <dt><Revealed text={name || 'input'} /></dt>
      <dd>
        {#if value && call.paths?.includes(value)}<FileLink path={value} {line}>
            <Revealed text={value} />
          </FileLink>{:else}<Revealed text={value ?? ''} cites />{/if}
      </dd>
    </div>
  {/each}
</dl>
<Rest of={whole} />

<style>
  dl {
    display: grid;
    gap: var(--s1);
    margin: 0;
    padding: 10px var(--s3);
    font: var(--text-xs) / 1.55 var(--mono);
    overflow-wrap: anywhere;
  }
  /* A value that does not fit beside its name goes under it. */
  div {
    display: flex;
    flex-wrap: wrap;
    column-gap: var(--s2);
  }
  dt {
    color: var(--text-3);
  }
  dd {
    margin: 0;
    white-space: pre-wrap;
  }
</style>
