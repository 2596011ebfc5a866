<script lang="ts">
  import CopyButton from '../CopyButton.svelte'
  import type { Highlighter } from './highlight'

  const { code, language = '', growing = false }: { code: string; language?: string; growing?: boolean } = $props()

  /** Highlighting runs on the page's thread, so a growing block, which is read again for each piece, gets less. */
  const limit = $derived(growing ? 2_000 : 40_000)
  const name = $derived(language.split(/[\s:{]/)[0]?.toLowerCase() ?? '')
  const text = $derived(code)
  let highlighter = $state.raw<Highlighter>()
  const spans = $derived(text.length <= limit ? highlighter?.(text) : undefined)

  $effect(() => {
    const wanted = name
    if (!wanted) return
    // Offline, the code may stay plain.
    import('./highlight')
      .then((module) => module.highlighterFor(wanted))
      .then((found) => wanted === name && (highlighter = found), Object)
  })
</script>

<div class="block">
  <div class="bar">
    <span class="truncate">{name || 'text'}</span>
    <CopyButton label="Copy code" text={() => code} />
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <pre tabindex="0">{#each spans ?? [{ text }] as span, at (at)}<span data-scope={span.scope}>{span.text}</span
      >{/each}</pre>
</div>

<style>
  .block {
    margin: var(--s3) 0;
    border-radius: var(--radius);
    background: var(--fill);
  }
  .bar {
    display: flex;
    align-items: center;
    justify-content: space-between;
    height: 36px;
    padding-left: var(--s3);
    color: var(--text-3);
    font-size: var(--text-xs);
  }
  pre {
    margin: 0;
    padding: 0 var(--s3) var(--s3);
    overflow-x: auto;
    font: 0.8125rem/1.55 var(--mono);
    tab-size: 2;
  }
  [data-scope='comment'],
  [data-scope='quote'],
  [data-scope='meta'] {
    color: var(--text-3);
  }
  [data-scope='keyword'],
  [data-scope='name'],
  [data-scope='selector-tag'],
  [data-scope='section'] {
    color: light-dark(#7b35b5, #d0a8f5);
  }
  [data-scope='string'],
  [data-scope='regexp'],
  [data-scope='addition'] {
    color: light-dark(#1a6b38, #8fd19e);
  }
  [data-scope='number'],
  [data-scope='literal'],
  [data-scope='type'],
  [data-scope='built_in'],
  [data-scope='deletion'] {
    color: light-dark(#9a4508, #f0b27a);
  }
  [data-scope='title'],
  [data-scope='attr'],
  [data-scope='attribute'],
  [data-scope='variable'] {
    color: light-dark(#1a5aa8, #8fbcf5);
  }
</style>
