<!-- Markdown as elements and text nodes. No markup from the text ever reaches the page. -->
<script lang="ts">
  import { provideKept } from '../pictures/kept'
  import NamedPicture from '../pictures/NamedPicture.svelte'
  import type { KeptPicture } from '../wire'
  import Blocks from './Blocks.svelte'
  import { BlockStream, lex } from './blocks'
  import { mentionedPictures } from './mentions'
  import './markdown.css'

  interface Props {
    text: string
    open?: boolean
    /** The pictures that were kept with the text. */
    pictures?: KeptPicture[]
    /** The blobs of the pictures that are on show just above. Naming one does not show it again. */
    shown?: string[]
  }
  const { text, open = false, pictures = [], shown = [] }: Props = $props()

  provideKept(() => pictures)

  const stream = new BlockStream()
  // An equal text from a new event is not read again.
  const source = $derived(text)
  const blocks = $derived(open ? stream.read(source) : lex(source))
  const mentioned = $derived(open ? [] : mentionedPictures(blocks, pictures, shown))
</script>

<div class="markdown">
  <svelte:boundary>
    <Blocks {blocks} {open} />
    {#each mentioned as path (path)}
      <NamedPicture {path} optional />
    {/each}
    <!-- Nesting without end overflows the stack. -->
    {#snippet failed()}<p class="literal">{text}</p>{/snippet}
  </svelte:boundary>
</div>
