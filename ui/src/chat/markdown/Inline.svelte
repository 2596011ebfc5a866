<script lang="ts">
  import Square from '@lucide/svelte/icons/square'
  import SquareCheck from '@lucide/svelte/icons/square-check'
  import type { MarkedToken, Token } from 'marked'
  import { linkedFile } from '../../files/citations'
  import FileLink from '../../files/FileLink.svelte'
  import { useLinking } from '../../files/open'
  import NamedPicture from '../pictures/NamedPicture.svelte'
  import { decodeEntities } from './entities'
  import Inline from './Inline.svelte'
  import { localPath, safeLink } from './links'
  import Words from './Words.svelte'

  /** `cites` is off inside a link, which can hold no other. */
  const { tokens, cites = true }: { tokens: Token[]; cites?: boolean } = $props()
  const linking = useLinking()
</script>

{#each tokens as MarkedToken[] as token, index (index)}
  {#if token.type === 'text'}
    {#if token.tokens}<Inline tokens={token.tokens} {cites} />{:else}<Words
        text={decodeEntities(token.text)}
        {cites}
      />{/if}
  {:else if token.type === 'strong' || token.type === 'em' || token.type === 'del'}
    <svelte:element this={token.type}><Inline tokens={token.tokens} {cites} /></svelte:element>
  {:else if token.type === 'codespan'}
    <code><Words text={token.text} {cites} /></code>
  {:else if token.type === 'br'}
    <br />
  {:else if token.type === 'checkbox'}
    {const Box = $derived(token.checked ? SquareCheck : Square)}
    <Box size={16} role="img" aria-label={token.checked ? 'Done' : 'Not done'} />
  {:else if token.type === 'link'}
    {const href = $derived(safeLink(token.href))}
    {const file = $derived(linkedFile(token.href, linking?.base))}
    {#if href}
      <a {href} title={href} target="_blank" rel="noopener noreferrer">
        <Inline tokens={token.tokens} cites={false} />
      </a>
    {:else if file}
      <FileLink {...file}><Inline tokens={token.tokens} cites={false} /></FileLink>
    {:else}
      <Inline tokens={token.tokens} {cites} />
    {/if}
  {:else if token.type === 'image'}
    {const path = $derived(localPath(token.href))}
    {const href = $derived(safeLink(token.href))}
    {#if path}
      <NamedPicture {path} label={token.text} />
    {:else if href}
      <a {href} title={href} target="_blank" rel="noopener noreferrer">Image: {token.text || href}</a>
    {:else}
      {token.text}
    {/if}
  {:else if token.type === 'escape'}
    {token.text}
  {:else}
    {token.raw}
  {/if}
{/each}
