<!-- Completions for the word at the caret. The focus stays in the composer, which passes its keys on. -->
<script lang="ts">
  import type { Catalog } from '../wire'
  import { matching, type Trigger } from './completion'

  interface Props {
    id: string
    commands?: Catalog['commands']
    findPaths: (query: string) => Promise<string[]>
    trigger?: Trigger
    /** The id of the highlighted option. */
    active?: string
    onpick: (choice: string) => void
  }
  let { id, commands = [], findPaths, trigger, active = $bindable(), onpick }: Props = $props()

  const MOST = 50
  const sign = $derived(trigger?.sign)
  const query = $derived(trigger?.query ?? '')
  let paths = $state.raw<string[]>([])
  const options: NonNullable<Catalog['commands']> = $derived(
    (sign === '/' ? matching(commands, query) : sign ? paths.map((name) => ({ name })) : []).slice(0, MOST),
  )
  let index = $state(0)

  $effect(() => {
    if (sign !== '@') return void (paths = [])
    const wanted = query
    let current = true
    const timer = setTimeout(async () => {
      const found = await findPaths(wanted).catch(() => [])
      if (current) paths = found
    }, 60)
    return () => {
      current = false
      clearTimeout(timer)
    }
  })

  $effect(() => {
    if (options) index = 0
  })

  $effect(() => {
    active = options[index] && `${id}-${index}`
    document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: 'nearest' })
  })

  /** Reports whether it used the key. Enter on a word that is already whole is left to the composer. */
  export function take({ key, shiftKey }: KeyboardEvent): boolean {
    const option = options[index]
    if (!option || shiftKey) return false
    if (key === 'ArrowDown') index = (index + 1) % options.length
    else if (key === 'ArrowUp') index = (index + options.length - 1) % options.length
    else if (key === 'Tab' || (key === 'Enter' && option.name !== query)) onpick(option.name)
    else return false
    return true
  }
</script>

{#if options.length}
  <div
    {id}
    role="listbox"
    tabindex="0"
    aria-label={sign === '/' ? 'Commands' : 'Files'}
    onmousedown={(event) => event.preventDefault()}
  >
    {#each options as { name, hint, description }, at (at)}
      <button
        type="button"
        role="option"
        id="{id}-{at}"
        tabindex="-1"
        aria-selected={at === index}
        onmousemove={() => (index = at)}
        onclick={() => onpick(name)}
      >
        <span class="name mono">{sign === '/' ? '/' : ''}{name}</span>
        <span class="truncate muted">{description} {hint}</span>
      </button>
    {/each}
  </div>
{/if}

<style>
  div {
    min-height: 52px;
    max-height: min(15rem, var(--viewport-height) * 0.35);
    padding: var(--s1);
    overflow-y: auto;
    border-bottom: 1px solid var(--line);
  }
  button {
    display: flex;
    align-items: center;
    gap: var(--s3);
    width: 100%;
    min-height: var(--tap);
    padding: 0 var(--s3);
    border-radius: 14px;
    font-size: var(--text-s);
    text-align: start;
  }
  [aria-selected='true'] {
    background: var(--fill);
  }
  .name {
    overflow-wrap: anywhere;
  }
  .muted {
    flex: 1;
  }
</style>
