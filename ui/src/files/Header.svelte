<!-- A file's name and what there is to know about it, between buttons. -->
<script lang="ts">
  import { baseName } from '$lib/session/labels'
  import type { Snippet } from 'svelte'
  import { bytes } from '../chat/format'
  import Revealed from '../chat/tools/Revealed.svelte'
  import { parentOf, type FileView } from './folders'

  const { path, view, start, children }: { path: string; view?: FileView; start: Snippet; children: Snippet } = $props()

  const WORDS: Record<string, string> = {
    binary: 'Binary',
    'utf-8-bom': 'UTF-8 with BOM',
    'utf-16': 'UTF-16',
    other: 'Not UTF-8',
    crlf: 'CRLF',
    mixed: 'Mixed line ends',
  }
  const facts = $derived([
    ...[view?.kind, view?.encoding, view?.line_ends].map((fact) => WORDS[fact ?? '']),
    view?.version && bytes(view.size),
    parentOf(path),
  ])
</script>

<div class="header">
  {@render start()}
  <div class="name" title={path}>
    <h2 class="truncate"><Revealed text={baseName(path)} /></h2>
    <p class="truncate"><Revealed text={facts.filter(Boolean).join(' · ')} /></p>
  </div>
  {@render children()}
</div>

<style>
  .header {
    display: flex;
    flex: none;
    gap: var(--s1);
    align-items: center;
    padding: 2px var(--s1);
    border-bottom: 1px solid var(--line);
  }
  .name {
    flex: 1;
    min-width: 0;
    line-height: 1.3;
  }
  h2 {
    font-size: var(--text-s);
    font-weight: 600;
  }
  p {
    color: var(--text-3);
    font-size: var(--text-xs);
  }
</style>
