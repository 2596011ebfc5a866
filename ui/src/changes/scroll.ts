import type { Place } from './seam'

const SETTLE_MS = 1200
const INTERRUPTIONS = ['pointerdown', 'wheel', 'keydown']

/**
 * Holds a file or a line in sight while what lies around it is drawn, and takes its real height. It calls `done` when
 * that has had time, or the person takes over. The returned function stops it.
 */
export function scrollTo(scroller: HTMLElement, target: Pick<Place, 'path'> & Partial<Place>, done: () => void) {
  const until = performance.now() + SETTLE_MS
  let frame = requestAnimationFrame(function hold() {
    const file = scroller.querySelector(`[data-path="${CSS.escape(target.path)}"]`)
    const line = file?.querySelector(`[data-line="${target.side ?? 'new'}:${target.line}"]`)
    const top = (line ?? file)?.getBoundingClientRect().top
    const wanted = scroller.getBoundingClientRect().top + (line ? scroller.clientHeight / 3 : 0)
    if (top !== undefined) scroller.scrollTop += top - wanted
    if (performance.now() < until) frame = requestAnimationFrame(hold)
    else done()
  })
  for (const type of INTERRUPTIONS) scroller.addEventListener(type, done, { passive: true })
  return () => {
    cancelAnimationFrame(frame)
    for (const type of INTERRUPTIONS) scroller.removeEventListener(type, done)
  }
}
