<script lang="ts">
  import { problemOf } from '$lib/api/client'
  import Button from '$lib/ui/Button.svelte'
  import Wrench from '@lucide/svelte/icons/wrench'
  import { onMount, untrack } from 'svelte'
  import { coverage } from '../allowances'
  import { useSource } from '../source'
  import { fieldsOf } from '../tools/fields'
  import { iconOf } from '../tools/icons'
  import Request from '../tools/Request.svelte'
  import Revealed from '../tools/Revealed.svelte'
  import { extraOptions, isClipped, unclipped } from './calls'
  import Card from './Card.svelte'
  import type { CardProps } from './props'

  const { ask, answering }: CardProps = $props()

  const TITLES: Record<string, string> = {
    execute: 'Run this command?',
    edit: 'Make this change?',
    read: 'Read this?',
    search: 'Run this search?',
    fetch: 'Fetch this?',
  }
  const source = useSource()
  let call = $state.raw(untrack(() => ask.call))
  let failure = $state('')
  const whole = $derived(!call || !isClipped(call))
  const summary = $derived(
    call && !call.diffs?.length && !call.command?.text.includes(call.title.replace(/…$/, '')) ? call.title : '',
  )
  // A switch such as "outside the sandbox" changes what a command may do.
  const switches = $derived(call?.command ? fieldsOf(call.input.text).filter(([, value]) => value === 'true') : [])

  async function fetchRest() {
    failure = ''
    try {
      if (call && !whole) call = await unclipped(source, call)
    } catch (error) {
      failure = problemOf(error).detail
    }
  }
  onMount(fetchRest)
</script>

<Card
  {answering}
  icon={call ? iconOf(call) : Wrench}
  title={ask.host ? 'Let it connect?' : (TITLES[call?.kind ?? ''] ?? `Use ${call?.name ?? 'a tool'}?`)}
  evident={!!call?.command}
  allow="Allow"
  deny="Deny"
  note="optional"
  answer={whole ? { allow: true } : undefined}
>
  {#if failure}
    <p role="alert">It cannot be allowed until all of it is here. {failure}</p>
    <Button onclick={fetchRest}>Fetch it again</Button>
  {/if}
  {#if ask.reason}<p class="note"><Revealed text={ask.reason} /></p>{/if}
  {#if summary}<p><Revealed text={summary} /></p>{/if}
  {#if call && !ask.host}<Request {call} />{/if}
  {#if call?.dir}<p class="note">In <code><Revealed text={call.dir} /></code></p>{/if}
  {#if switches.length}<p class="note">
      With <code><Revealed text={switches.map(([name]) => name).join(', ')} /></code>
    </p>{/if}

  {#snippet more()}
    {#if ask.always?.length}
      <button
        type="button"
        disabled={!whole}
        aria-busy={answering.pending === 'always'}
        onclick={() => answering.send('always', { allow: true, always: true })}
      >
        <b>Always allow</b>
        {#each ask.always as allowance, at (at)}
          {const words = $derived(coverage(allowance, call?.kind))}
          {at ? ' and' : ''}
          {words.before}
          <code><Revealed text={words.name} /></code>
          <Revealed text={words.after} />
        {/each}
        in this session
      </button>
      <button
        type="button"
        disabled={!whole}
        aria-busy={answering.pending === 'project'}
        onclick={() => answering.send('project', { allow: true, always: true, project: true })}
      >
        <b>The same in this project</b>, for all its sessions
      </button>
    {/if}
    {#each extraOptions(ask) as { id, label, allows, lasts } (id)}
      <button
        type="button"
        disabled={allows && !whole}
        aria-busy={answering.pending === `option ${id}`}
        onclick={() => answering.send(`option ${id}`, { allow: allows, option: id })}
      >
        <b><Revealed text={label} /></b>
        ({allows ? 'allows it' : 'denies it'}{lasts ? ', and the agent remembers' : ' once'})
      </button>
    {/each}
  {/snippet}
</Card>

<style>
  p {
    margin: 0;
    font-size: var(--text-s);
  }
  .note {
    color: var(--text-2);
  }
  button {
    min-height: var(--tap);
    padding: 6px var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: none;
    color: var(--text-2);
    font-size: var(--text-s);
    line-height: 1.35;
    text-align: start;
    overflow-wrap: anywhere;
    cursor: pointer;
  }
  button:active,
  button[aria-busy='true'] {
    background: var(--fill-strong);
  }
  button:disabled {
    opacity: 0.5;
  }
  b,
  code {
    color: var(--text);
    font-weight: 600;
  }
  code {
    display: inline-block;
    padding: 0 var(--s1);
    border-radius: 5px;
    background: var(--fill);
    font: 0.8125rem / 1.4 var(--mono);
  }
</style>
