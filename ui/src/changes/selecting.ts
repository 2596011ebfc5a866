import { tick } from 'svelte'
import { on } from 'svelte/events'

export interface Selector {
  /** Of all the lines, in order. */
  keys(): string[]
  /** The key of the line at which the selection in this file began, and at which it ends. */
  marked(): { anchor: string; end: string } | undefined
  /** `done` is false while a finger or the mouse is still down. */
  select(anchor: string, end: string, done: boolean): void
  clear(): void
}

/** Selects lines by a tap, by a drag over their numbers, or with the arrow keys. Shift extends the selection. */
export function selecting(selector: Selector) {
  return (lines: HTMLElement) => {
    let drag: { anchor: string; end?: string } | undefined
    let dragged = false

    function keyAt(target: EventTarget | null) {
      const line = target instanceof Element ? target.closest<HTMLElement>('[data-line]') : null
      return line && lines.contains(line) ? line.dataset.line : undefined
    }
    const isNumber = (target: EventTarget | null) =>
      target instanceof Element && target.matches('[data-line] > .number')

    function release() {
      if (drag?.end) selector.select(drag.anchor, drag.end, true)
      dragged = !!drag?.end
      drag = undefined
    }

    const stops = [
      on(lines, 'pointerdown', ({ target, pointerId, button }) => {
        dragged = false
        if (button !== 0 || !isNumber(target)) return
        drag = { anchor: keyAt(target)! }
        ;(target as Element).setPointerCapture(pointerId)
      }),
      on(lines, 'pointermove', ({ clientX, clientY }) => {
        const end = drag && keyAt(document.elementFromPoint(clientX, clientY))
        if (!drag || !end || end === (drag.end ?? drag.anchor)) return
        drag.end = end
        selector.select(drag.anchor, end, false)
      }),
      on(lines, 'pointerup', release),
      on(lines, 'pointercancel', release),
      on(lines, 'click', ({ target, shiftKey }) => {
        const [key, marked] = [keyAt(target), selector.marked()]
        const copying = !shiftKey && !isNumber(target) && getSelection()?.isCollapsed === false
        if (!key || dragged || copying) return
        if (shiftKey && marked) selector.select(marked.anchor, key, true)
        else if (marked?.anchor === key && marked.end === key) selector.clear()
        else selector.select(key, key, true)
      }),
      on(lines, 'keydown', (event) => {
        const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
        if (event.target !== lines) return
        if (event.key === 'Escape') selector.clear()
        if (!step) return
        const [keys, marked] = [selector.keys(), selector.marked()]
        const next = keys[marked ? keys.indexOf(marked.end) + step : 0]
        if (!next) return
        event.preventDefault()
        selector.select(event.shiftKey && marked ? marked.anchor : next, next, true)
        void tick().then(() => lines.querySelector(`[data-line="${next}"]`)?.scrollIntoView({ block: 'nearest' }))
      }),
    ]
    return () => stops.forEach((stop) => stop())
  }
}
