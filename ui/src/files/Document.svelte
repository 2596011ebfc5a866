<!-- A text file as it is meant to be seen: Markdown, or a drawing. -->
<script lang="ts" module>
  import type { FileView } from './folders'

  const LONGEST = 300_000

  export const renders = ({ kind, path, size }: FileView) =>
    kind === 'text' && size <= LONGEST && /\.(md|markdown|svg)$/i.test(path)
</script>

<script lang="ts">
  import Markdown from '../chat/markdown/Markdown.svelte'
  import { provideSource, useSource } from '../chat/source'
  import { within } from './citations'
  import { parentOf } from './folders'
  import { provideLinking, useLinking } from './open'

  const { view }: { view: FileView } = $props()

  const [source, linking] = [useSource(), useLinking()]
  const base = $derived(parentOf(view.path))
  provideSource({
    dir: source.dir,
    blob: (name) => source.blob(name),
    image: (path) => source.image(within(base, path)),
  })
  provideLinking({
    get folders() {
      return linking?.folders ?? []
    },
    get base() {
      return base
    },
  })
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<article tabindex="0">
  {#if /\.svg$/i.test(view.path)}
    <!-- In an img it runs no script. A blob's address, opened in a tab, would have the app's origin. -->
    <img src="data:image/svg+xml,{encodeURIComponent(view.text ?? '')}" alt="The drawing in {view.path}" />
  {:else}
    <div><Markdown text={view.text ?? ''} /></div>
  {/if}
</article>

<style>
  article {
    flex: 1;
    min-height: 0;
    padding: var(--s4);
    overflow: hidden auto;
    outline-offset: -2px;
  }
  div {
    max-width: var(--column);
    margin: auto;
  }
  img {
    max-width: 100%;
    background: white;
  }
</style>
