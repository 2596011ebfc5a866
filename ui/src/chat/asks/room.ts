import { on } from 'svelte/events'
import { createSubscriber } from 'svelte/reactivity'

const FEWEST_LINES = 30
const track = createSubscriber((update) => on(visualViewport ?? window, 'resize', update))

/** Reports, reactively, whether few lines of text fit: with the keyboard up, in landscape or with large text. */
export function cramped(): boolean {
  track()
  const height = visualViewport ? visualViewport.height * visualViewport.scale : innerHeight
  return height < FEWEST_LINES * parseFloat(getComputedStyle(document.documentElement).fontSize)
}
