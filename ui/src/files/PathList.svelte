<script lang="ts">
  import { baseName } from '$lib/session/labels'
  import Revealed from '../chat/tools/Revealed.svelte'
  import { parentOf } from './folders'
  import { fileHref } from './open'

  const { paths, line, last }: { paths: string[]; line?: number; last?: number } = $props()
</script>

<ul>
  {#each paths as path, at (at)}
    <li>
      <a href={fileHref(path, line, last)}>
        <span><Revealed text={baseName(path)} /></span>
        <small><Revealed text={parentOf(path)} /></small>
      </a>
    </li>
  {/each}
</ul>

<style>
  ul {
    padding: 0;
    list-style: none;
  }
  a {
    display: grid;
    align-content: center;
    min-height: var(--tap);
    padding: var(--s1) var(--s4);
    outline-offset: -2px;
    font-size: var(--text-s);
    text-decoration: none;
    overflow-wrap: anywhere;
  }
  small {
    color: var(--text-3);
    font-size: var(--text-xs);
  }
</style>
