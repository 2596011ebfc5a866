import type { Attachment } from 'svelte/attachments'

/** Reports whether a box's first child is taller than the box. It waits a frame, since the answer may resize the box. */
export function watchOverflow(report: (overflows: boolean) => void): Attachment<HTMLElement> {
  return (box) => {
    const content = box.firstElementChild!
    let frame = 0
    const observer = new ResizeObserver(() => {
      cancelAnimationFrame(frame)
      frame = requestAnimationFrame(() => report(content.clientHeight > box.clientHeight + 1))
    })
    for (const element of [box, content]) observer.observe(element)
    return () => {
      cancelAnimationFrame(frame)
      observer.disconnect()
    }
  }
}
