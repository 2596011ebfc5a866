<!-- Markdown as elements and text nodes. No markup from the text ever reaches the page. -->
<script lang="ts">
  import Picture from '../pictures/Picture.svelte'
  import Blocks from './Blocks.svelte'
  import { BlockStream, lex } from './blocks'
  import { mentionedPictures } from './mentions'
  import './markdown.css'

  const { text, open = false }: { text: string; open?: boolean } = $props()

  const stream = new BlockStream()
  // An equal text from a new event is not read again.
  const source = $derived(text)
  const blocks = $derived(open ? stream.read(source) : lex(source))
  const mentioned = $derived(open ? [] : mentionedPictures(blocks))
</script>

<div class="markdown">
  <svelte:boundary>
    <Blocks {blocks} {open} />
    {#each mentioned as path (path)}
      <Picture {path} optional />
    {/each}
    <!-- Nesting without end overflows the stack. -->
    {#snippet failed()}<p class="literal">{text}</p>{/snippet}
  </svelte:boundary>
</div>
