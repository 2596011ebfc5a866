/** How long buttons must have stood still: about the time from aiming at one to touching it. */
const SETTLE_MS = 450

/** Where an element is on the screen, and whether only a scroll can have brought it there. */
function locate(element: HTMLElement) {
  const { top, height } = element.getBoundingClientRect()
  let scrolled = 0
  let extent = 0
  for (let parent = element.parentElement; parent; parent = parent.parentElement) {
    scrolled += parent.scrollTop
    extent += parent.scrollHeight
  }
  const covered = [...document.querySelectorAll('dialog[open], [popover]')].some((layer) => !layer.contains(element))
  return { covered, screen: `${Math.round(top)} ${Math.round(height)}`, layout: top + scrolled, height, extent }
}

/**
 * Keeps the buttons in an element from taking a tap that was aimed before they appeared, moved or were uncovered. They are
 * aria-disabled for that moment. A move by scrolling is the person's own, and does not count.
 */
export function guardTaps(element: HTMLElement): () => void {
  let place = locate(element)
  let timer: ReturnType<typeof setTimeout>
  let frame = 0

  function unsettle() {
    element.ariaDisabled = 'true'
    clearTimeout(timer)
    timer = setTimeout(() => (element.ariaDisabled = null), SETTLE_MS)
  }

  function check() {
    frame = 0
    const before = place
    place = locate(element)
    const relaid =
      Math.abs(place.layout - before.layout) > 1 || place.extent !== before.extent || place.height !== before.height
    if ((place.screen !== before.screen && relaid) || (before.covered && !place.covered)) unsettle()
  }

  function swallow(event: MouseEvent) {
    // A menu that one of the buttons opened lies over them.
    if (event.target instanceof Element && element.contains(event.target.closest('dialog'))) return
    check()
    if (!element.ariaDisabled) return
    event.preventDefault()
    event.stopPropagation()
  }

  const soon = () => (frame ||= requestAnimationFrame(check))
  const changes = new MutationObserver(soon)
  const listening = new AbortController()
  const options = { capture: true, signal: listening.signal }
  changes.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true })
  for (const type of ['scroll', 'load', 'input', 'transitionend', 'animationend'])
    document.addEventListener(type, soon, options)
  visualViewport?.addEventListener('resize', soon, options)
  // A card that arrived in the background appears when the app does.
  document.addEventListener('visibilitychange', unsettle, options)
  element.addEventListener('click', swallow, options)
  unsettle()

  return () => {
    listening.abort()
    changes.disconnect()
    clearTimeout(timer)
    cancelAnimationFrame(frame)
  }
}
