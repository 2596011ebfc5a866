<script lang="ts">
  import './syntax.css'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Maximize from '@lucide/svelte/icons/maximize-2'
  import WrapText from '@lucide/svelte/icons/text-wrap'
  import Cited from '../../files/Cited.svelte'
  import CopyButton from '../CopyButton.svelte'
  import { enlarged } from './enlarged.svelte'
  import FullScreen from './FullScreen.svelte'
  import type { Highlighter } from './highlight'
  import Sideways from './Sideways.svelte'
  import { useSought } from './sought'
  import Words from './Words.svelte'

  const { code, language = '', growing = false }: { code: string; language?: string; growing?: boolean } = $props()

  /** Highlighting runs on the page's thread, so a growing block, which is read again for each piece, gets less. */
  const limit = $derived(growing ? 2_000 : 40_000)
  const name = $derived(language.split(/[\s:{]/)[0]?.toLowerCase() ?? '')
  const text = $derived(code)
  let highlighter = $state.raw<Highlighter>()
  const sought = useSought()
  // Colours would split the words that a search found, and replace their mark when they arrive.
  const spans = $derived(text.length <= limit && !sought?.words ? highlighter?.(text) : undefined)
  // In other code, what looks like a path is mostly a field or an import.
  const cites = $derived(!growing && /^(bash|sh|zsh|shell|console|diff|patch)$/.test(name))
  const full = enlarged('code')
  let wide = $state(false)
  let wrapped = $state(true)

  $effect(() => {
    const wanted = name
    if (!wanted) return
    // Offline, the code may stay plain.
    import('./highlight')
      .then((module) => module.highlighterFor(wanted))
      .then((found) => wanted === name && (highlighter = found), Object)
  })
</script>

{#snippet lines(wrap: boolean)}
  <pre class={{ wrap }}>{#if spans}{#each spans as span, at (at)}<span data-scope={span.scope}
          >{#if cites}<Cited text={span.text} />{:else}{span.text}{/if}</span
        >{/each}{:else}<Words {text} cites={!growing} />{/if}</pre>
{/snippet}

<div class="block">
  <div class="bar">
    <span class="truncate">{name || 'text'}</span>
    {#if wide}
      <span class="enlarge"><IconButton icon={Maximize} label="Open the code full screen" onclick={full.show} /></span>
    {/if}
    <CopyButton label="Copy code" text={() => code} />
  </div>
  <Sideways label="Code" bind:wide>{@render lines(false)}</Sideways>
  {#if full.open}
    <FullScreen title={name || 'Code'} onclose={full.close}>
      {#snippet actions()}
        <IconButton icon={WrapText} label="Wrap lines" aria-pressed={wrapped} onclick={() => (wrapped = !wrapped)} />
        <CopyButton label="Copy code" text={() => code} />
      {/snippet}
      <div class="whole"><Sideways label="Code">{@render lines(wrapped)}</Sideways></div>
    </FullScreen>
  {/if}
</div>

<style>
  .block {
    margin: var(--s3) 0;
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--fill);
  }
  .bar {
    display: flex;
    align-items: center;
    height: var(--tap);
    padding-left: var(--s3);
    color: var(--text-3);
    font-size: var(--text-xs);
  }
  .truncate {
    flex: 1;
  }
  .enlarge :global(svg) {
    width: 16px;
    height: 16px;
    color: var(--text-3);
  }
  .whole {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    padding: 0 var(--s1);
  }
  .wrap {
    width: auto;
    white-space: pre-wrap;
  }
  pre {
    width: max-content;
    margin: 0;
    padding: 0 var(--s3) var(--s3);
    font: 0.8125rem/1.55 var(--mono);
    tab-size: 2;
  }
</style>
