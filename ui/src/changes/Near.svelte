<!-- @component Draws its content only while it is near the screen, and otherwise keeps its room. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte'

  interface Props {
    /** A guess in pixels, until it has been drawn. */
    height: number
    /** It starts drawn. */
    eager?: boolean
    /** It stays drawn. */
    keep?: boolean
    children: Snippet
  }
  const { height, eager = false, keep = false, children }: Props = $props()

  let near = $state(untrack(() => eager))
  let measured = $state<number>()
  const drawn = $derived(near || keep)

  function watch(element: HTMLElement) {
    const observer = new IntersectionObserver(
      (entries) => {
        const { isIntersecting, boundingClientRect } = entries.at(-1)!
        if (drawn) measured = boundingClientRect.height
        near = isIntersecting
      },
      { root: element.closest('[data-scroller]'), rootMargin: '150% 0px' },
    )
    observer.observe(element)
    return () => observer.disconnect()
  }
</script>

<div {@attach watch} style:height={drawn ? undefined : `${measured ?? height}px`}>
  {#if drawn}{@render children()}{/if}
</div>
