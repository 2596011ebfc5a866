// Less than this is a toolbar, not a keyboard.
const smallestKeyboard = 120
const fields = 'textarea, input, [data-typing]'

/**
 * Sizes the app to what the keyboard leaves. On iOS the keyboard shrinks only the visual viewport; on Android it
 * shrinks the window, so there it is known by a field that has the focus in a window that was taller.
 */
export function fitViewport() {
  const viewport = visualViewport
  if (!viewport) return
  const root = document.documentElement
  const tallestByWidth = { [root.clientWidth]: root.clientHeight }
  const fit = () => {
    if (viewport.scale > 1.01) return // A pinch also shrinks it.
    const { clientWidth, clientHeight } = root
    const tallest = (tallestByWidth[clientWidth] = Math.max(tallestByWidth[clientWidth] ?? 0, clientHeight))
    const typing = matchMedia('(pointer: coarse)').matches && document.activeElement?.matches(fields)
    root.style.setProperty('--viewport-height', `${viewport.height}px`)
    root.style.setProperty('--viewport-top', `${viewport.offsetTop}px`)
    root.classList.toggle('keyboard', (typing ? tallest : clientHeight) - viewport.height > smallestKeyboard)
  }
  viewport.addEventListener('resize', fit)
  viewport.addEventListener('scroll', fit)
}
