<!-- A picture from the session: a blob, or a file in its folders. An optional one that is not there leaves no trace. -->
<script lang="ts">
  import { Failure, problemOf } from '$lib/api/client'
  import { baseName } from '$lib/session/labels'
  import ImageOff from '@lucide/svelte/icons/image-off'
  import { untrack } from 'svelte'
  import { enlarged } from '../markdown/enlarged.svelte'
  import { useSource } from '../source'
  import Lightbox from './Lightbox.svelte'

  interface Props {
    blob?: string
    path?: string
    label?: string
    small?: boolean
    optional?: boolean
    /** It is known that there was no such picture. */
    absent?: boolean
  }
  const { blob, path = '', label, small = false, optional = false, absent = false }: Props = $props()

  const source = useSource()
  const lightbox = enlarged('picture')
  const name = $derived(label || baseName(path) || 'Picture')
  const stored = $derived(blob)
  const gone = $derived(absent)
  const file = $derived(path)
  let picture = $state.raw<{ bytes: Blob; url: string }>()
  let failure = $state('')
  /** The machine could not be reached, so the picture may still come. */
  let delayed = $state(false)
  let attempts = $state(0)

  $effect(() => {
    void attempts
    let url = ''
    let current = true
    failure = gone ? 'There was no such picture in this session’s folders.' : ''
    delayed = false
    if (gone) return
    const fetched = stored ? source.blob(stored) : source.image(file)
    fetched.then(
      (bytes) => current && (picture = { bytes, url: (url = URL.createObjectURL(bytes)) }),
      (error) => {
        if (!current) return
        delayed = error instanceof Failure && error.passing
        failure = problemOf(error).detail
      },
    )
    return () => {
      current = false
      URL.revokeObjectURL(url)
    }
  })

  $effect(() => {
    if (source.online) untrack(() => delayed && attempts++)
  })
</script>

{#if delayed && !optional}
  <button class={['waiting', { small }]} type="button" aria-label="Load {name}" onclick={() => attempts++}>
    <ImageOff size={20} aria-hidden="true" />
    {#if !small}<span>{name}<br />It loads when the connection is back.</span>{/if}
  </button>
{:else if failure}
  {#if !optional}
    <span class="missing" title={failure}>
      <ImageOff size={16} aria-hidden="true" />{small ? '' : `${name}: ${failure}`}
    </span>
  {/if}
{:else if picture}
  <button class={{ small }} type="button" aria-label="Enlarge {name}" onclick={lightbox.show}>
    <img src={picture.url} alt={name} onerror={() => (failure = 'This picture cannot be shown.')} />
  </button>
  {#if lightbox.open}
    <Lightbox {...picture} name={baseName(path) || name} onclose={lightbox.close} />
  {/if}
{:else if !optional}
  <span class={['waiting', { small }]} role="img" aria-label="Loading {name}"></span>
{/if}

<style>
  button,
  .waiting {
    display: grid;
    place-items: center;
    min-width: var(--tap);
    max-width: 100%;
    min-height: var(--tap);
    margin: var(--s2) 0;
    padding: 0;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--fill);
    cursor: zoom-in;
  }
  .waiting {
    width: 240px;
    height: 160px;
    align-content: center;
    gap: var(--s2);
    color: var(--text-2);
    font-size: var(--text-xs);
    cursor: default;
  }
  img {
    max-width: 100%;
    max-height: 320px;
  }
  .small,
  .small img {
    width: var(--thumbnail, 96px);
    height: var(--thumbnail, 96px);
    margin: 0;
    object-fit: cover;
  }
  .missing {
    display: flex;
    align-items: center;
    gap: var(--s2);
    margin: var(--s2) 0;
    padding: var(--s2) var(--s3);
    border: 1px dashed var(--line-strong);
    border-radius: var(--radius);
    color: var(--text-2);
    font-size: var(--text-s);
  }
  .missing :global(svg) {
    flex: none;
  }
</style>
