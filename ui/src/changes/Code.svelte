<!-- @component One line of the diff. Its taps are handled in selecting.ts. -->
<script lang="ts">
  import type { Highlighter } from '../chat/markdown/highlight'
  import '../chat/markdown/syntax.css'
  import { revealHidden } from '../chat/tools/hidden'
  import Revealed from '../chat/tools/Revealed.svelte'
  import { piecesOf, type Piece } from './pieces'
  import type { Line } from './rows'

  interface Props {
    line: Line
    highlight?: Highlighter
    selected: boolean
  }
  const { line, highlight, selected }: Props = $props()

  const LONGEST = 5000
  const SIGNS = { added: '+', removed: '−', context: '' }
  const cut = $derived(Math.max(0, line.text.length - LONGEST))
  const pieces: Piece[] = $derived(cut ? [{ text: line.text.slice(0, LONGEST) }] : piecesOf(line, highlight))
  const odd = $derived(revealHidden(line.text.slice(0, LONGEST)).some(({ code }) => code))
</script>

<div class={['line', line.type, { selected }]} data-line={line.key} aria-current={selected || undefined}>
  <span class="number">{line.number}</span>
  <span class="sign">{SIGNS[line.type]}</span>
  <!-- prettier-ignore -->
  <code>{#each pieces as { text, scope, changed }, at (at)}<span data-scope={scope} class={{ changed }}>{#if odd}<Revealed {text} />{:else}{text}{/if}</span>{/each}{#if cut}<i>and {cut} more characters</i>{/if}{#if line.bare}<i>no line end</i>{/if}</code>
</div>

<style>
  .line {
    display: grid;
    grid-template-columns: calc((var(--digits) + 2) * 1ch) 2ch minmax(0, 1fr);
    padding-right: var(--s2);
    font: var(--text-xs) / 1.667 var(--mono);
    font-variant-ligatures: none;
    cursor: pointer;
  }
  .number {
    padding-right: 0.5ch;
    text-align: end;
    touch-action: none;
  }
  .number,
  .sign,
  i {
    color: var(--text-3);
    -webkit-user-select: none;
    user-select: none;
  }
  .sign {
    text-align: center;
  }
  i {
    margin-left: 1ch;
    font-family: var(--font);
  }
  code {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    tab-size: 2;
  }
  .added {
    --word: light-dark(#bdebcd, #1d4a2e);
    background: var(--ok-soft);
  }
  .removed {
    --word: light-dark(#fbd0cb, #5c2623);
    background: var(--danger-soft);
  }
  .changed {
    border-radius: 2px;
    background: var(--word);
  }
  .changed:is([data-scope='comment'], [data-scope='quote'], [data-scope='meta']) {
    color: var(--text-2);
  }
  .selected {
    box-shadow: inset 3px 0 var(--info);
  }
  .selected.context,
  .selected .number {
    background: var(--info-soft);
  }
  .selected .number {
    box-shadow: inherit;
    color: var(--info);
    font-weight: 700;
  }
</style>
