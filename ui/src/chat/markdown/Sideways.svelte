<!-- A box that scrolls sideways. Each side that hides something is shaded. -->
<script lang="ts">
  import type { Snippet } from 'svelte'

  interface Props {
    label: string
    /** Its content is wider than it is. */
    wide?: boolean
    children: Snippet
  }
  let { label, wide = $bindable(), children }: Props = $props()

  let left = $state(false)
  let right = $state(false)

  function watch(box: HTMLElement) {
    function measure() {
      left = box.scrollLeft > 1
      right = box.scrollWidth - box.clientWidth - box.scrollLeft > 1
      wide = left || right
    }
    const observer = new ResizeObserver(() => requestAnimationFrame(measure))
    for (const element of [box, ...box.children]) observer.observe(element)
    box.addEventListener('scroll', measure, { passive: true })
    return () => observer.disconnect()
  }
</script>

<div class={['sideways', { left, right }]}>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="box" role="group" aria-label={label} tabindex="0" dir="ltr" {@attach watch}>{@render children()}</div>
</div>

<style>
  .sideways {
    position: relative;
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    --shade: light-dark(#00000038, #ffffff38);
  }
  .box {
    overflow: auto;
    overscroll-behavior-x: contain;
    outline-offset: -2px;
  }
  .left::before,
  .right::after {
    content: '';
    position: absolute;
    z-index: 2;
    inset-block: 0;
    width: 20px;
    pointer-events: none;
  }
  .left::before {
    left: 0;
    background: linear-gradient(to right, var(--shade), transparent);
  }
  .right::after {
    right: 0;
    background: linear-gradient(to left, var(--shade), transparent);
  }
</style>
