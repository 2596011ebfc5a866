<script lang="ts">
  import type { MarkedToken, Token } from 'marked'
  import Blocks from './Blocks.svelte'
  import CodeBlock from './CodeBlock.svelte'
  import Inline from './Inline.svelte'
  import Table from './Table.svelte'
  import Words from './Words.svelte'

  const { blocks, open = false }: { blocks: Token[]; open?: boolean } = $props()
</script>

{#each blocks as MarkedToken[] as block, index (index)}
  {#if block.type === 'paragraph'}
    <p><Inline tokens={block.tokens} /></p>
  {:else if block.type === 'heading'}
    <!-- A reply's headings all rank below the session's title, whatever their size. -->
    <h2 data-depth={block.depth}><Inline tokens={block.tokens} /></h2>
  {:else if block.type === 'code'}
    <CodeBlock code={block.text} language={block.lang} growing={open && index === blocks.length - 1} />
  {:else if block.type === 'blockquote'}
    <blockquote><Blocks blocks={block.tokens} /></blockquote>
  {:else if block.type === 'list'}
    <svelte:element this={block.ordered ? 'ol' : 'ul'} start={block.ordered ? Number(block.start) : undefined}>
      {#each block.items as item, at (at)}
        <li class={{ task: item.task }}>
          <Blocks blocks={item.tokens} open={open && at === block.items.length - 1} />
        </li>
      {/each}
    </svelte:element>
  {:else if block.type === 'table'}
    <Table table={block} />
  {:else if block.type === 'hr'}
    <hr />
  {:else if block.type === 'html'}
    <p class="literal"><Words text={block.text.trimEnd()} /></p>
  {:else if block.type !== 'space' && block.type !== 'def'}
    <Inline tokens={[block]} />
  {/if}
{/each}
