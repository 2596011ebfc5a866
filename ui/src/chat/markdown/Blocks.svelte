<script lang="ts">
  import type { MarkedToken, Token } from 'marked'
  import Blocks from './Blocks.svelte'
  import CodeBlock from './CodeBlock.svelte'
  import Inline from './Inline.svelte'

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
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="table" role="group" aria-label="Table" tabindex="0">
      <table>
        <thead>
          <tr>
            {#each block.header as cell, at (at)}
              <svelte:element this={cell.text ? 'th' : 'td'} style:text-align={cell.align}>
                <Inline tokens={cell.tokens} />
              </svelte:element>
            {/each}
          </tr>
        </thead>
        <tbody>
          {#each block.rows as row, line (line)}
            <tr>
              {#each row as cell, at (at)}
                <td style:text-align={cell.align}><Inline tokens={cell.tokens} /></td>
              {/each}
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  {:else if block.type === 'hr'}
    <hr />
  {:else if block.type === 'html'}
    <p class="literal">{block.text.trimEnd()}</p>
  {:else if block.type !== 'space' && block.type !== 'def'}
    <Inline tokens={[block]} />
  {/if}
{/each}
